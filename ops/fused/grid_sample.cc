#include "framework/registry/op_builder.h"
#include "ops/vision/warp.h"

namespace scull::fused {
namespace {

void SampledShape(InferShapeContext& context) {
  const GridSampleSpec spec(context);
  SCULL_ENFORCE(spec.in.spatial_rank == 2 && spec.in.pixels() <= INT32_MAX,
                "X is not an image of under 2^31 pixels");
  context.SetOutputDim("Out", spec.out.dims());
}

}  // namespace

// clang-format off
SCULL_PURE_OP(_grid_sample, "The usual grid_sampler, on NCHW images.")
    .Input("X")
    .Input("Grid")
    .Attr<std::string>("mode").OneOf({"bilinear"})
    .Attr<std::string>("padding_mode").OneOf({"zeros", "border"})
    .Attr<bool>("align_corners")
    .Attr<bool>("ties_to_even")
    .Output("Out").OfRank(4)
    .Shape(SampledShape);
// clang-format on

}  // namespace scull::fused
