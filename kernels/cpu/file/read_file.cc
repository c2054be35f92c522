#include "framework/core/cpu_context.h"
#include "framework/core/limits.h"
#include "framework/formats/byte_source.h"
#include "framework/registry/kernel_function.h"

namespace scull {
namespace {

template <typename T, typename Context>
void ReadFile(const Context& ctx, const ExecutionContext& c, DenseTensor* out) {
  const auto source = ByteSource::File(c.Attr<std::string>("filename"), c.file_permissions());
  DenseTensor bytes(DataType::kUInt8, {static_cast<int64_t>(source.size())});
  if (bytes.numel() > c.limits().max_activation_bytes) {
    Fail(StatusCode::kResourceExhausted, source.name(), " has ", bytes.numel(),
         " bytes, more than max_activation_bytes (", c.limits().max_activation_bytes, ")");
  }
  source.Read(0, ctx.Alloc(&bytes), source.size());
  *out = std::move(bytes);
}

}  // namespace

SCULL_REGISTER_KERNEL(read_file, CPU, ALL_LAYOUT, ReadFile, AnyType);

}  // namespace scull
