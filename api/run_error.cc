#include "api/run_error.h"

#include <absl/strings/str_join.h>

#include <algorithm>

#include "api/compiled_model.h"
#include "framework/program/shape_replay.h"

namespace scull {
namespace {

bool Fits(const std::vector<int64_t>& declared, const DDim& dims) {
  return std::ranges::equal(declared, dims, [](int64_t a, int64_t b) { return a < 0 || a == b; });
}

// Old files say nothing of a rank in the same way as new ones say 0-d.
bool DeclaresShape(const TensorInfo& info) { return info.dims && !info.dims->empty(); }

const char* LayoutHint(const std::vector<int64_t>& declared, const DDim& dims) {
  if (dims.size() != 4 || declared.size() != 4) return "";
  const auto is_channels = [](int64_t size) { return size >= 1 && size <= 4; };
  if (is_channels(declared[1]) && dims[1] != declared[1] && dims[3] == declared[1]) {
    return ", with the channels second";
  }
  if (is_channels(declared[3]) && dims[3] != declared[3] && dims[1] == declared[3]) {
    return ", with the channels last";
  }
  return "";
}

// An input that departs from its declaration is the likely cause, so it comes first.
std::string WithInputs(const std::string& message, const std::vector<TensorInfo>& infos,
                       const TensorArray& inputs) {
  constexpr size_t kMostInputs = 8;
  std::vector<std::string> departing, others;
  for (size_t i = 0; i < infos.size(); ++i) {
    const TensorInfo& info = infos[i];
    const DDim& dims = inputs[i].dims();
    const bool departs = DeclaresShape(info) && !Fits(*info.dims, dims);
    std::string text = StrCat("nput '", info.name, "' has shape ", dims);
    if (DeclaresShape(info)) {
      text += StrCat(departs ? ", but" : ", and", " the model declares ", *info.dims,
                     departs ? LayoutHint(*info.dims, dims) : "");
    }
    auto& list = departs ? departing : others;
    if (list.size() < kMostInputs) list.push_back(std::move(text));
  }
  if (!departing.empty()) return StrCat("i", absl::StrJoin(departing, "; i"), ": ", message);
  return others.empty() ? message : StrCat(message, ". I", absl::StrJoin(others, "; i"));
}

// Passes name what they make after what it stands for: "conv_3#17", or "x@view2" in a body.
std::string BeforePasses(const std::string& name) {
  return name.substr(0, std::min(name.find('#'), name.find("@view")));
}

bool WasRewritten(const OpDesc& op) {
  const auto is_new = [](const std::string& name) { return BeforePasses(name) != name; };
  return op.type.starts_with('_') || std::ranges::any_of(op.InputNames(), is_new) ||
         std::ranges::any_of(op.OutputNames(), is_new);
}

// The ops of the lowered program that lead from a rewritten op's inputs to its outputs.
std::vector<const OpDesc*> OriginalsOf(const OpDesc& rewritten, const Program& program) {
  constexpr size_t kMostOps = 8;
  NameSet given, wanted;
  for (const std::string& name : rewritten.InputNames()) given.insert(BeforePasses(name));
  for (const std::string& name : rewritten.OutputNames()) wanted.insert(BeforePasses(name));
  const auto is_wanted = [&](const std::string& name) { return wanted.contains(name); };

  std::vector<const OpDesc*> originals;
  // Bodies first: what a loop writes is also given a first value before it.
  for (size_t block = program.blocks.size(); block-- > 0 && originals.empty();) {
    const std::vector<OpDesc>& ops = program.blocks[block].ops;
    for (auto op = ops.rbegin(); op != ops.rend(); ++op) {
      if (originals.size() == kMostOps || std::ranges::none_of(op->OutputNames(), is_wanted)) {
        continue;
      }
      const bool is_constant = op->inputs.empty() && !originals.empty();
      if (is_constant || !op->SubBlocks().empty()) continue;
      originals.insert(originals.begin(), &*op);
      for (const std::string& name : op->InputNames()) {
        if (!given.contains(name)) wanted.insert(name);
      }
    }
  }
  return originals;
}

std::string InOwnTerms(const OpError& error, const Program& program, const TensorArray& inputs) {
  // Most errors are about shapes, and the ops as written then give the same error in their terms.
  if (error.code() == StatusCode::kInvalidArgument) {
    if (std::optional<std::string> found = FindShapeError(program, inputs)) return *found;
  }
  const std::vector<const OpDesc*> originals = OriginalsOf(error.op(), program);
  if (originals.empty()) return error.cause();
  std::vector<std::string> types;
  for (const OpDesc* op : originals) types.push_back(op->type);
  return StrCat("op ", absl::StrJoin(types, " + "), ": ", error.cause(), "; it writes ",
                QuotedList(originals.back()->OutputNames()));
}

}  // namespace

void CheckInput(const TensorInfo& info, const DenseTensor& tensor) try {
  SCULL_ENFORCE(tensor.initialized(), "it has not been set");
  tensor.raw_data();
  SCULL_ENFORCE(info.dtype == DataType::kUndefined || tensor.dtype() == info.dtype, "it must be ",
                info.dtype, ", but is ", tensor.dtype());
  SCULL_ENFORCE(!DeclaresShape(info) || std::ssize(*info.dims) == tensor.rank(), "it must have ",
                info.dims->size(), " axes, like ", *info.dims, ", but has shape ", tensor.dims());
  CheckLoD(tensor);
} catch (...) {
  RethrowWithContext(StrCat("input '", info.name, "': "));
}

Error ExplainRunError(const OpError& error, const Program& program, const PredictorOptions& options,
                      const TensorArray& inputs) {
  std::string message = error.what();
  if (options.optimize && WasRewritten(error.op())) {
    message = InOwnTerms(error, Lower(program, options.limits), inputs);
  }
  const StatusCode code = error.code();
  const bool may_be_the_inputs = code == StatusCode::kInvalidArgument ||
                                 code == StatusCode::kOutOfRange ||
                                 code == StatusCode::kResourceExhausted;
  if (!may_be_the_inputs) return {code, message};
  return {code, WithInputs(message, DescribeVariables(program, program.InputNames()), inputs)};
}

}  // namespace scull
