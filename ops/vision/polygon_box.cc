#include "framework/registry/op_builder.h"

namespace scull {
namespace {

void PolygonBoxRule(InferShapeContext& c) {
  const DDim& dims = c.GetInputDim("Input");
  SCULL_ENFORCE(dims.size() == 4 && dims[1] % 2 == 0,
                "Input must be NCHW, with an x and a y channel for each corner");
  c.SetOutputDim("Output", dims);
}

}  // namespace

// clang-format off
SCULL_PURE_OP(polygon_box_transform,
              "EAST's offsets to corners: 4 * column - Input in even channels, and 4 * row - Input "
              "in odd ones.")
    .Input("Input")
    .Output("Output").OfRank(4)
    .Shape(PolygonBoxRule);
// clang-format on

}  // namespace scull
