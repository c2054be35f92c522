#include "ops/fused/shuffle.h"

#include "framework/registry/op_builder.h"
#include "ops/fused/conv.h"
#include "ops/tensor/walk.h"

namespace scull::fused {

ShuffleSpec::ShuffleSpec(const ExecutionContext& context)
    : groups(context.Attr<int>("groups")), result(ImageDims(context)) {
  if (groups > 0) {
    SCULL_ENFORCE(result[3] % groups == 0, "the channels do not divide into ", groups, " groups");
    return;
  }
  const DDim image = Permuted(result, {0, 3, 1, 2}).dims;
  first = Reshaped(image, DDim(context.Attr<Ints>("first_shape")));
  last = Reshaped(Permuted(first, {0, 2, 1, 3, 4}).dims, DDim(context.Attr<Ints>("last_shape")));
  result = Permuted(last, {0, 2, 3, 1}).dims;
  const bool splits_channels = first[0] == image[0] && first[1] * first[2] == image[1];
  if (splits_channels && last == image) groups = first[1];
}

// clang-format off
SCULL_PURE_OP(_shuffle, "Interleaves groups of the channels of NHWC images.")
    .Input("X")
    .Attr<int>("groups", 0)
    .Attr<IntList>("first_shape", {}).OrInput("first_shape_ShapeTensor").OrInput("first_shape_Shape")
    .Attr<IntList>("last_shape", {}).OrInput("last_shape_ShapeTensor").OrInput("last_shape_Shape")
    .Output("Out").OfRank(4)
    .Shape([](InferShapeContext& c) { c.SetOutputDim("Out", ShuffleSpec(c).result); });
// clang-format on

}  // namespace scull::fused
