#include "api/save.h"

#include <filesystem>
#include <map>
#include <utility>

#include "api/narrow_weights.h"
#include "api/stored_weights.h"
#include "framework/formats/atomic_file.h"
#include "framework/os/path.h"
#include "framework/program/variables.h"
#include "framework/registry/op_registry.h"
#include "ops/import/to_paddle.h"

namespace scull {
namespace {

// Paddle's loaders go by the declarations, so they must say what the files will hold.
void DeclareWeights(Model& model) {
  for (const auto& [name, tensor] : model.weights) {
    model.program.blocks.at(0).vars[name];
    for (Block& block : model.program.blocks) {
      const auto found = block.vars.find(name);
      if (found == block.vars.end()) continue;
      found->second.persistable = true;
      found->second.dtype = tensor.dtype();
      found->second.dims = vectorize(tensor.dims());
    }
  }
}

// Paddle makes only the declared variables, and insists on the outputs that only training reads.
void CompleteForPaddle(Program& program) {
  int spare_count = 0;
  for (int index = 0; index < std::ssize(program.blocks); ++index) {
    for (OpDesc& op : program.blocks[index].ops) {
      if (OpRegistry::Has(op.type) && OpRegistry::Schema(op.type).type == op.type) {
        for (const auto& [slot, same_as] : OpRegistry::Schema(op.type).training_outputs) {
          if (op.outputs.contains(slot)) continue;
          op.outputs[slot] = !same_as.empty()
                                 ? op.Inputs(same_as)
                                 : std::vector{UnusedName(
                                       program, StrCat(op.type, ".", slot, "_", spare_count++))};
        }
      }
      for (const std::string& name : op.OutputNames()) {
        if (program.FindVar(index, name) || name == "@EMPTY@") continue;
        program.blocks[index].vars[name] = {.dtype = DataType::kFloat32,
                                            .dims = std::vector<int64_t>()};
      }
    }
  }
}

// A leftover of another layout could be found in place of what is about to be written.
void EnforceNoRival(const std::string& prefix, WeightsLayout layout) {
  std::vector<std::string> rivals;
  if (layout == WeightsLayout::kSafetensors) rivals.push_back(prefix + ".pdiparams");
  if (layout == WeightsLayout::kSeparate) {
    rivals = {prefix + "/__model__.pdiparams", prefix + "/__model__.safetensors"};
  } else if (const auto path = AsPath(prefix);
             path.has_parent_path() && path.filename() == "model") {
    rivals.push_back(AsText(path.parent_path() / "__model__"));
  }
  for (const std::string& rival : rivals) {
    if (std::error_code unreadable; !std::filesystem::exists(AsPath(rival), unreadable)) continue;
    Fail(StatusCode::kAlreadyExists, "'", rival,
         "' would be read in place of the new model's file. Remove it, or save somewhere else");
  }
}

void SaveWeights(const Model& model, const std::string& prefix, WeightsLayout layout) {
  const std::vector<std::string> names = StoredVariableNames(model.program);
  Scope scope;
  std::vector<OpDesc> ops;
  std::map<std::filesystem::path, std::string> owners{{FoldedPath("__model__"), "the program"}};
  for (const std::string& name : names) {
    const auto weight = model.weights.find(name);
    SCULL_ENFORCE(weight != model.weights.end(), "persistable variable '", name,
                  "' has no value to save");
    *scope.Var(name)->GetMutable<DenseTensor>() = weight->second;
    if (layout != WeightsLayout::kSeparate) continue;
    const auto [owner, is_new] = owners.emplace(FoldedPath(AsPath(name)), StrCat("'", name, "'"));
    SCULL_ENFORCE(is_new, "the weight '", name, "' cannot have a file of its own: ", owner->second,
                  " has that file name");
    ops.push_back({"save", {{"X", {name}}}, {}, {{"file_path", VariableFile(prefix, name)}}});
  }
  if (layout != WeightsLayout::kSeparate && !names.empty()) {
    const bool is_records = layout == WeightsLayout::kCombined;
    ops.push_back({"save_combine",
                   {{"X", names}},
                   {},
                   {{"file_path", prefix + (is_records ? ".pdiparams" : ".safetensors")},
                    {"format", is_records ? "records" : "safetensors"}}});
  }
  for (const OpDesc& op : ops) OpRegistry::CreateOp(op, Origin::kCode)->Run(scope, CPUPlace());
}

}  // namespace

void SaveModel(const Model& model, const std::string& path_prefix, const SaveOptions& options) {
  SCULL_ENFORCE(!path_prefix.empty(), "the path to save to is empty");
  SCULL_ENFORCE(!model.program.blocks.empty(), "the program has no blocks");
  EnforceNoRival(path_prefix, options.weights);
  Model saved = SpellForPaddle(model);
  DeclareWeights(saved);
  CompleteForPaddle(saved.program);
  if (options.fp16) StoreAsHalves(saved);
  DeclareWeights(saved);

  // Written first and committed last, so that a full disk leaves the old pair as it was.
  AtomicFile program(path_prefix +
                     (options.weights == WeightsLayout::kSeparate ? "/__model__" : ".pdmodel"));
  program.Write(SerializeProgramDesc(saved.program));
  program.Flush();
  SaveWeights(saved, path_prefix, options.weights);
  program.Commit();
}

Model LoadModel(const std::string& path, const std::string& params) {
  ModelSource source = OpenModel(path, {.params = params, .debug_attrs = DebugAttrs::kKeep});
  return {std::move(source.program), source.load_weights(CPUPlace())};
}

}  // namespace scull
