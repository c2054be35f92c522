#include "framework/registry/op_builder.h"

namespace scull {
namespace {

void ChoosesKernelOnly(OpDesc& op) { op.attrs.erase("dtype"); }

}  // namespace

// clang-format off
SCULL_OP(read_file, "A file's bytes as a 1-d uint8 tensor, on the CPU.")
    .Attr<std::string>("filename", "")
    .Output("Out").OfType(DataType::kUInt8).OfRank(1)
    .RunsOnHost()
    .Upgrade(ChoosesKernelOnly)
    .Pir();
// clang-format on

}  // namespace scull
