#include "api/stored_weights.h"

#include <algorithm>
#include <set>

#include "framework/formats/weights_index.h"
#include "framework/program/variables.h"
#include "framework/registry/op_registry.h"

namespace scull {
namespace {

// No variable of a program has an empty name.
constexpr const char* kLentBytes = "";

bool ShapeFits(const VarDesc& var, const DenseTensor& tensor) {
  // Paddle writes no shape for an unknown one.
  if (!var.dims || var.dims->empty()) return true;
  LongList declared = *var.dims;
  LongList stored = vectorize(tensor.dims());
  // A scalar may be [1] in one place and 0-d in the other, and a quantiser's scales [C] and [1, C].
  if (declared.size() != stored.size()) {
    std::erase(declared, 1);
    std::erase(stored, 1);
  }
  return std::ranges::equal(declared, stored, [](int64_t a, int64_t b) { return a < 0 || a == b; });
}

bool IsNarrowedFloat(DataType declared, DataType stored) {
  return declared == DataType::kFloat32 &&
         (stored == DataType::kFloat16 || stored == DataType::kBFloat16);
}

}  // namespace

std::vector<std::string> StoredVariableNames(const Program& program) {
  std::set<std::string> names;
  for (const Block& block : program.blocks) {
    for (const auto& [name, var] : block.vars) {
      const bool has_record = var.kind == VarKind::kDenseTensor ||
                              var.kind == VarKind::kSelectedRows || var.kind == VarKind::kVocab;
      if (var.persistable && has_record) names.insert(name);
    }
  }
  for (const Block& block : program.blocks) {
    for (const OpDesc& op : block.ops) {
      if (op.type != "load" && op.type != "load_combine") continue;
      for (const std::string& name : op.Outputs("Out")) names.erase(name);
    }
  }
  return {names.begin(), names.end()};
}

StoredWeights::StoredWeights(const Program& program, const OpenOptions& options)
    : options_(options), names_(StoredVariableNames(program)) {
  for (const Block& block : program.blocks) {
    for (const auto& [name, var] : block.vars) {
      if (var.persistable && std::ranges::binary_search(names_, name)) declared_.emplace(name, var);
    }
    for (const OpDesc& op : block.ops) {
      is_quantized_ |= op.type.find("quantize") != op.type.npos ||
                       op.attrs.contains("quantize_weight_bits") ||
                       op.attrs.contains("enable_int8");
    }
  }
  // A buffer that the program makes longer is declared with its shape after that.
  for (const std::string& name : WrittenVariables(program)) {
    if (const auto buffer = declared_.find(name); buffer != declared_.end())
      buffer->second.dims.reset();
  }
}

bool StoredWeights::Fits(const std::string& name, const DenseTensor& stored) const {
  const VarDesc& var = declared_.at(name);
  const DataType dtype = stored.dtype();
  // Quantisers replace a weight's elements and leave its declaration as it was.
  const bool type_fits = var.dtype == DataType::kUndefined || var.dtype == dtype ||
                         IsNarrowedFloat(var.dtype, dtype) ||
                         (is_quantized_ && (dtype == DataType::kInt8 || dtype == DataType::kInt16));
  return type_fits && ShapeFits(var, stored);
}

// Why a file does not fit, going by all of its tensors. Another model's would differ in many ways.
std::string StoredWeights::Diagnose(const ByteSource& source,
                                    std::span<const std::string> names) const {
  std::vector<std::pair<std::string, DenseTensor>> stored;
  try {
    stored = ListWeights(source);
  } catch (const Error& error) {
    return StrCat(". It is also damaged: ", error.what());
  }
  const auto has_shape = [&](const std::string& name, const auto& tensor) {
    return ShapeFits(declared_.at(name), tensor.second);
  };
  if (std::ranges::equal(names, stored, has_shape)) {
    return ". Every shape fits, so one of the two was converted to another element type without "
           "the other. Export them together";
  }
  // Whether the shorter list is the longer one with some left out.
  const size_t fewer = std::min(names.size(), stored.size());
  const size_t more = std::max(names.size(), stored.size());
  size_t matched = 0;
  for (size_t i = 0; i < more && matched < fewer; ++i) {
    const bool lacks_some = stored.size() < names.size();
    matched += Fits(names[lacks_some ? i : matched], stored[lacks_some ? matched : i].second);
  }
  if (matched < fewer || 2 * fewer <= more) return kWrongPair;
  return StrCat(". The file has ", stored.size(), " tensors and the program ", names.size(),
                ", and the rest fit, so weights were added or removed after one of the two was "
                "saved. Export them together");
}

// Reads only headers, so the wrong file is refused before any memory is spent on it.
void StoredWeights::Check(const ByteSource& source, std::span<const std::string> names) const {
  for (const std::string& name : names) {
    if (declared_.at(name).kind == VarKind::kDenseTensor) continue;
    Fail(StatusCode::kUnimplemented, "stored variable '", name,
         "' is SelectedRows or a vocabulary, ", "and only dense tensors can be a model's weights");
  }
  const auto check = [&](const std::string& name, const DenseTensor& stored) {
    if (Fits(name, stored)) return;
    const VarDesc& var = declared_.at(name);
    Fail(StatusCode::kInvalidArgument, source.name(), " does not match the program: tensor '", name,
         "' is ", stored, " in the file, and the program declares ", var.dtype,
         var.dims ? ToString(Ints(*var.dims)) : "", Diagnose(source, names));
  };
  IndexWeights(source, {.names = names, .check = check, .reads_ahead = !options_.map_weights});
}

NamedTensors StoredWeights::RunLoads(std::span<const OpDesc> ops, const DenseTensor& bytes,
                                     const Place& place) const {
  DeviceContextPool contexts({.threads = options_.threads});
  const DeviceContextPool::Activation activation(contexts);
  Scope scope;
  *scope.Var(kLentBytes)->GetMutable<DenseTensor>() = bytes;
  for (const OpDesc& op : ops) OpRegistry::CreateOp(op, Origin::kCode)->Run(scope, place);

  NamedTensors weights;
  for (const auto& [name, var] : declared_) {
    DenseTensor tensor = std::move(*scope.Var(name)->GetMutable<DenseTensor>());
    if (IsNarrowedFloat(var.dtype, tensor.dtype())) {
      tensor = TransDataType(tensor, var.dtype);
      if (!place.is_cpu()) tensor = CopyTo(tensor, place);
    }
    weights.emplace_hint(weights.end(), name, std::move(tensor));
  }
  return weights;
}

NamedTensors StoredWeights::Load(const ModelFiles& files, const Place& place) const {
  if (names_.empty() && options_.params.empty()) return {};
  const WeightFiles found = FindWeightFiles(files, names_);
  uint64_t stamp = 0;
  const auto check = [&](const std::string& path, std::span<const std::string> names) {
    const auto source = ByteSource::File(path);
    Check(source, names);
    stamp += source.stamp();
  };
  std::vector<OpDesc> ops;
  if (found.is_folder) {
    for (const std::string& name : names_) {
      const std::string path = VariableFile(found.path, name);
      check(path, {&name, 1});
      ops.push_back({"load", {}, {{"Out", {name}}}, {{"file_path", path}}});
    }
  } else {
    check(found.path, names_);
    if (names_.empty()) return {};
    ops.push_back({"load_combine",
                   {},
                   {{"Out", names_}},
                   {{"file_path", found.path}, {"map", options_.map_weights}}});
  }
  // A predictor reads its weights again when asked for them, and must not get another model's.
  if (uint64_t first = 0; !stamp_->compare_exchange_strong(first, stamp) && first != stamp) {
    Fail(StatusCode::kFailedPrecondition, "the weights in '", found.path,
         "' have changed since the model was loaded. Open it again");
  }
  return RunLoads(ops, {}, place);
}

NamedTensors StoredWeights::Load(const DenseTensor& bytes, const Place& place) const {
  Check(bytes.initialized() ? ByteSource::Memory(bytes) : ByteSource::Memory(std::string_view()),
        names_);
  if (names_.empty()) return {};
  const OpDesc op{"load_combine",
                  {{"Bytes", {kLentBytes}}},
                  {{"Out", names_}},
                  {{"map", options_.map_weights}}};
  return RunLoads({&op, 1}, bytes, place);
}

}  // namespace scull
