// The file ops, for every place. All that differs between places is how elements get there and
// back, which tensor_loader.h and tensor_saver.h ask of the context.

#include "framework/formats/atomic_file.h"
#include "framework/formats/weights_index.h"
#include "framework/registry/operator.h"
#include "kernels/common/place.h"
#include "kernels/cpu/file/tensor_loader.h"
#include "kernels/cpu/file/tensor_saver.h"

namespace scull {
namespace {

void EnforceTakesTensor(const Variable& variable, const std::string& name) {
  SCULL_ENFORCE(!variable.IsInitialized() || variable.IsType<DenseTensor>(), "cannot load into '",
                name, "', which holds ", variable);
}

template <typename T, typename Context>
void Load(const Context& ctx, const ExecutionContext& c, Variable* out) {
  const std::vector<std::string>& names = c.op().Outputs("Out");
  const bool is_table = out->IsType<SelectedRows>();
  if (!is_table) EnforceTakesTensor(*out, names[0]);

  const auto source = ByteSource::File(c.Attr<std::string>("file_path"), c.file_permissions());
  const RecordKind kind = is_table ? RecordKind::kSelectedRows : RecordKind::kDense;
  std::vector<StoredTensor> stored = IndexWeights(source, {names, kind, /*allow_partial=*/true});
  if (is_table) {  // whole and as stored, whatever the attributes say, as in Paddle
    *stored[0].table->mutable_value() = LoadTensors(ctx, source, stored, names, {})[0];
    *out->GetMutable<SelectedRows>() = std::move(*stored[0].table);
    return;
  }
  if (const auto seek = c.Attr<int64_t>("seek"); seek >= 0) {
    try {
      SliceStoredTensor(stored[0], seek, c.Attr<Ints>("shape"));
    } catch (...) {
      RethrowWithContext(StrCat("the tensor in ", source.name(), " "));
    }
  }
  const DenseTensor tensor =
      LoadTensors(ctx, source, stored, names, {c.Attr<bool>("load_as_fp16")})[0];
  *out->GetMutable<DenseTensor>() = tensor;
}

ByteSource CombinedSource(const DenseTensor* bytes, const ExecutionContext& c) {
  if (bytes) return ByteSource::Memory(*bytes);
  if (c.Attr<bool>("model_from_memory"))
    return ByteSource::Memory(c.Attr<std::string_view>("file_path"));
  return ByteSource::File(c.Attr<std::string>("file_path"), c.file_permissions());
}

template <typename T, typename Context>
void LoadCombine(const Context& ctx, const DenseTensor* bytes, const ExecutionContext& c,
                 OutputList out) {
  const std::vector<std::string>& names = c.op().Outputs("Out");
  const VariableList variables = c.OutputVars("Out");
  for (size_t i = 0; i < names.size(); ++i) EnforceTakesTensor(*variables[i], names[i]);

  const ByteSource source = CombinedSource(bytes, c);
  WeightsQuery query{names, RecordKind::kDense, c.Attr<bool>("allow_partial")};
  query.reads_ahead = !query.allow_partial && !c.Attr<bool>("map");
  const std::vector<StoredTensor> stored = IndexWeights(source, query);
  std::vector<DenseTensor> tensors =
      LoadTensors(ctx, source, stored, names, {c.Attr<bool>("load_as_fp16"), c.Attr<bool>("map")});
  // Only now, when nothing can fail any more.
  for (size_t i = 0; i < names.size(); ++i) out[i] = std::move(tensors[i]);
}

void SaveToFile(VariableList x, const ExecutionContext& c, SaveFormat format) {
  const auto path = c.Attr<std::string>("file_path");
  const bool overwrite = c.Attr<bool>("overwrite");
  if (!overwrite) EnforceAbsent(path, c.file_permissions());
  AtomicFile file(path, c.file_permissions());
  SaveVariables(x, c.op().Inputs("X"), format, c.Attr<bool>("save_as_fp16"),
                [&](std::string_view bytes) { file.Write(bytes); });
  file.Commit(overwrite);
}

template <typename T, typename Context>
void Save(const Context&, VariableList x, const ExecutionContext& c) {
  SaveToFile(x, c, SaveFormat::kRecords);
}

template <typename T, typename Context>
void SaveCombine(const Context&, VariableList x, const ExecutionContext& c, Variable* y) {
  for (const Variable* variable : x) {
    SCULL_ENFORCE(!variable->IsType<SelectedRows>(), "only `save` can write SelectedRows");
  }
  const SaveFormat format = c.Attr<std::string_view>("format") == "records"
                                ? SaveFormat::kRecords
                                : SaveFormat::kSafetensors;
  if (!c.Attr<bool>("save_to_memory")) return SaveToFile(x, c, format);

  SCULL_ENFORCE(c.HasOutput("Y"), "save_to_memory needs output 'Y'");
  if (!c.Attr<bool>("overwrite"))
    EnforceAbsent(c.Attr<std::string>("file_path"), c.file_permissions());
  std::string file;
  SaveVariables(x, c.op().Inputs("X"), format, c.Attr<bool>("save_as_fp16"),
                [&](std::string_view bytes) { file += bytes; });
  *y->GetMutable<std::string>() = std::move(file);
}

}  // namespace

SCULL_COMMON_KERNEL(load, Load, AnyType);
SCULL_COMMON_KERNEL(load_combine, LoadCombine, AnyType);
SCULL_COMMON_KERNEL(save, Save, AnyType);
SCULL_COMMON_KERNEL(save_combine, SaveCombine, AnyType);

}  // namespace scull
