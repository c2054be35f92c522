#include "framework/registry/op_builder.h"

namespace scull {

// clang-format off
SCULL_PURE_OP(decode_jpeg, "The JPEG file in X as uint8 [channels, height, width], in RGB order.")
    .Input("X")
    .Attr<std::string>("mode", "unchanged").OneOf({"unchanged", "gray", "rgb"})
    .Output("Out")
    .Shape([](InferShapeContext& c) {
      const DenseTensor& x = c.InputTensor("X");
      SCULL_ENFORCE(x.rank() == 1 && x.dtype() == DataType::kUInt8, "X must be 1-d uint8");
      SCULL_ENFORCE(x.numel() > 0, "X is empty");
      const auto mode = c.Attr<std::string_view>("mode");
      c.SetOutputDim("Out", {mode == "gray" ? 1 : mode == "rgb" ? 3 : -1, -1, -1});
      c.SetOutputLoD("Out", {});
    })
    .Pir();
// clang-format on

}  // namespace scull
