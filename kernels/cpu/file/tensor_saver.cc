#include "kernels/cpu/file/tensor_saver.h"

#include <algorithm>

#include "framework/core/device_context.h"
#include "framework/formats/safetensors.h"
#include "kernels/cpu/file/to_half.h"

namespace scull {
namespace {

using Sink = FunctionRef<void(std::string_view)>;

class ElementWriter {
 public:
  explicit ElementWriter(Sink write) : write_(write) {}

  void Write(const SafetensorsEntry& entry) {
    const DenseTensor& tensor = entry.tensor;
    const size_t width = SizeOf(tensor.dtype());
    bool is_faithful = true;
    for (size_t done = 0; done < tensor.bytes(); done += kChunk) {
      const size_t bytes = std::min(kChunk, tensor.bytes() - done);
      const char* chunk = OnHost(tensor, done, bytes);
      if (entry.dtype == tensor.dtype()) {
        write_({chunk, bytes});
        continue;
      }
      halves_.resize(bytes / width);
      is_faithful &= ToHalf(tensor.dtype(), chunk, halves_.size(), halves_.data());
      write_({reinterpret_cast<const char*>(halves_.data()), halves_.size() * sizeof(float16)});
    }
    if (!is_faithful) WarnOfLossInHalf(entry.name, tensor.dtype());
  }

 private:
  static constexpr size_t kChunk = 4 << 20;

  const char* OnHost(const DenseTensor& tensor, size_t offset, size_t bytes) {
    const char* data = static_cast<const char*>(tensor.raw_data()) + offset;
    if (tensor.place().is_cpu()) return data;
    const DeviceContext& device = *DeviceContextPool::Instance().Get(tensor.place());
    if (!staging_) staging_ = device.NewStagingBuffer(kChunk);
    device.CopyToHost(staging_->data, data, bytes);
    return static_cast<const char*>(staging_->data);
  }

  Sink write_;
  std::shared_ptr<Buffer> staging_;
  std::vector<float16> halves_;
};

SafetensorsEntry Describe(const Variable& variable, const std::string& name, bool as_fp16) {
  const bool is_table = variable.IsType<SelectedRows>();
  SCULL_ENFORCE(variable.IsInitialized(), "variable '", name, "' has no value");
  SCULL_ENFORCE(is_table || variable.IsType<DenseTensor>(), "cannot save '", name,
                "', which holds ", variable);
  SCULL_ENFORCE(!is_table || !as_fp16, "save_as_fp16 does not apply to SelectedRows");
  const DenseTensor& tensor =
      is_table ? variable.Get<SelectedRows>().value() : variable.Get<DenseTensor>();
  SCULL_ENFORCE(tensor.initialized(), "variable '", name, "' has no value");
  tensor.raw_data();  // throws unless all the elements are there
  if (as_fp16) EnforceConvertsToHalf(name, tensor.dtype());
  return {name, tensor, as_fp16 ? DataType::kFloat16 : tensor.dtype()};
}

}  // namespace

void SaveVariables(std::span<Variable* const> variables, std::span<const std::string> names,
                   SaveFormat format, bool as_fp16, Sink write) {
  std::vector<SafetensorsEntry> entries;
  for (size_t i = 0; i < variables.size(); ++i)
    entries.push_back(Describe(*variables[i], names[i], as_fp16));
  if (format == SaveFormat::kSafetensors) write(SafetensorsHeader(entries));
  ElementWriter writer(write);
  for (size_t i = 0; i < entries.size(); ++i) {
    if (format == SaveFormat::kRecords) {
      write(variables[i]->IsType<SelectedRows>()
                ? RecordHeader(variables[i]->Get<SelectedRows>())
                : RecordHeader(entries[i].tensor, entries[i].dtype));
    }
    writer.Write(entries[i]);
  }
}

}  // namespace scull
