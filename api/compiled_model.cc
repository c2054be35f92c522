#include "api/compiled_model.h"

#include "framework/program/variables.h"
#include "framework/program/verifier.h"
#include "framework/registry/op_host.h"
#include "ops/import/fused/lowering.h"
#include "ops/import/lowerings.h"
#include "ops/import/users_ops.h"

namespace scull {
namespace {

void CheckKeptNames(const Program& program, const std::vector<std::string>& kept) {
  if (kept.empty()) return;
  NameSet known = WrittenVariables(program);
  for (const auto& [name, var] : program.blocks[0].vars) {
    if (var.persistable) known.insert(name);
  }
  for (const std::string& name : kept) {
    SCULL_ENFORCE(known.contains(name), "cannot keep '", name,
                  "': the program computes no such variable",
                  DidYouMean(name, std::vector(known.begin(), known.end())));
  }
}

void CheckPrecision(DataType precision, const PredictorOptions& options) {
  if (precision == DataType::kFloat32) return;
  SCULL_ENFORCE(precision == DataType::kFloat16, "the precision must be float32 or float16, not ",
                precision);
  SCULL_ENFORCE(!options.place.is_cpu(), "the precision float16 needs a GPU, and the place is cpu");
  SCULL_ENFORCE(options.optimize, "the precision float16 needs the passes, which are turned off");
}

void Grant(FilePermissions& files, const PredictorOptions& options) {
  files.readable.insert(files.readable.end(), options.allow_read.begin(), options.allow_read.end());
  files.writable.insert(files.writable.end(), options.allow_write.begin(),
                        options.allow_write.end());
}

// Small tensors stay on the host, where shape arithmetic reads them without waiting for a device.
void PlaceWeights(NamedTensors& weights, const Place& place) {
  for (auto& [name, weight] : weights) {
    const Place home = weight.numel() <= kSmallTensor ? CPUPlace() : place;
    if (weight.place() != home) weight = CopyTo(weight, home);
  }
}

}  // namespace

Program Lower(Program program, const Limits& limits) {
  RefuseTrainingProgram(program);
  RefuseSparseTensors(program);
  WithUsersOpsApart(program, [&] {
    LowerOldOpVersions(program);
    LowerFusedOps(program);
    LowerTensorArrays(program);
    Verify(program, limits);
    LowerStaticRnns(program);
    LowerOldScalars(program);
    LowerTrainingNoise(program);
    LowerWrittenInputs(program);
    LowerHalfPrecision(program);
    LowerToSingleAssignment(program);
    LowerItemAssignments(program);
  });
  return program;
}

std::shared_ptr<const CompiledModel> Compile(const ModelSource& source,
                                             const PredictorOptions& options,
                                             const Predictor::DeviceSettings& settings,
                                             const NameSet& variable_weights,
                                             std::vector<PlainOp>* plain_ops) {
  CheckPrecision(settings.precision, options);
  Model model{Lower(source.program, options.limits)};
  CheckKeptNames(model.program, options.keep);
  Grant(model.program.file_permissions, options);

  // Passes read weights on the host. Without them, weights can stream straight to the device.
  model.weights = source.load_weights(options.optimize ? CPUPlace() : options.place);
  for (const std::string& name : variable_weights) model.weights.erase(name);
  if (options.optimize) {
    WithUsersOpsApart(model.program, [&] {
      model = Optimize(std::move(model), options.place, options.keep, options.limits, plain_ops,
                       settings.precision);
    });
  }
  PlaceWeights(model.weights, options.place);
  if (settings.outputs_on_device && !options.place.is_cpu()) {
    for (OpDesc& op : model.program.blocks[0].ops) {
      if (op.type == "fetch") op.type = "_fetch_on_device";
    }
  }

  NameSet written = WrittenVariables(model.program);
  std::erase_if(written, [&](const std::string& name) {
    const VarDesc* var = model.program.FindVar(0, name);
    return !var || !var->persistable || name == kFetchList;
  });
  return std::make_shared<CompiledModel>(
      CompiledModel{std::move(model.program), std::move(model.weights), std::move(written)});
}

std::vector<TensorInfo> DescribeVariables(const Program& program,
                                          const std::vector<std::string>& names) {
  std::vector<TensorInfo> infos;
  for (const std::string& name : names) {
    const VarDesc* var = program.FindVar(0, name);
    infos.push_back(var ? TensorInfo{name, var->dtype, var->dims} : TensorInfo{name});
  }
  return infos;
}

}  // namespace scull
