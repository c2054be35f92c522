#include "ops/nn/pool.h"
#include "ops/fused/conv.h"

namespace scull::fused {
namespace {

void PoolShape(InferShapeContext& context) {
  context.SetOutputDim("Out", PoolSpec(context, Image(ImageDims(context), true)).out.dims());
}

}  // namespace

// clang-format off
SCULL_PURE_OP(_pool2d, "Max or mean pooling of NHWC images.")
    .Input("X")
    .With(WithWindow)
    .Attr<std::string>("pooling_type")
    .Attr<IntList>("ksize")
    .Attr<bool>("global_pooling")
    .Attr<bool>("adaptive")
    .Attr<bool>("exclusive")
    .Attr<bool>("ceil_mode")
    .Output("Out").OfRank(4)
    .Shape(PoolShape);
// clang-format on

}  // namespace scull::fused
