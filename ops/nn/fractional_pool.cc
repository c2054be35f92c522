// Max pooling by a ratio that is no whole number, whose windows lie at uneven distances.

#include "framework/registry/op_builder.h"
#include "ops/nn/window.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

template <int kSpatialRank>
void FractionalRule(InferShapeContext& c) {
  DDim dims = c.GetInputDim("x");
  SCULL_ENFORCE_EQ(dims.size(), kSpatialRank + 2, "rank of x");
  SCULL_ENFORCE_LE(dims.Product(2, dims.size()), kLargestExtent, "pixels in an image");
  SCULL_ENFORCE_LT(c.Attr<float>("random_u"), 1.0F, "random_u");
  const Ints sizes = ListOf(c, "output_size", kSpatialRank);
  const Ints windows = ListOf(c, "kernel_size", kSpatialRank);
  for (int i = 0; i < kSpatialRank; ++i) {
    SCULL_ENFORCE_GT(sizes[i], 0, "output_size");
    SCULL_ENFORCE_GE(windows[i], 0, "kernel_size");
    SCULL_ENFORCE_GE(dims[i + 2], sizes[i] - 1 + windows[i], "size of axis ", i + 2, " of x");
    dims[i + 2] = sizes[i];
  }
  c.SetOutputDim("out", dims);
  c.SetOutputDim("mask", dims, DataType::kInt32);
}

// clang-format off
template <int kSpatialRank>
void FractionalPool(OpBuilder& op) {
  op.Input("x")
      .Attr<IntList>("output_size").ForRule()
      .Attr<IntList>("kernel_size", IntList(kSpatialRank, 0))
      .Attr<float>("random_u", 0).AtLeast(0)
      .Output("out").OfRank(kSpatialRank + 2)
      .Output("mask").Optional().OfType(DataType::kInt32).OfRank(kSpatialRank + 2)
      .Shape(FractionalRule<kSpatialRank>)
      .Pir();
}
// clang-format on

}  // namespace

// clang-format off
SCULL_OP(fractional_max_pool2d,
         "The largest value in each window, and which pixel holds it. The windows adjoin where "
         "kernel_size is 0. random_u places them, and is drawn at each call if it is 0.")
    .With(FractionalPool<2>);

SCULL_OP(fractional_max_pool3d, "fractional_max_pool2d for volumes.")
    .With(FractionalPool<3>);
// clang-format on

}  // namespace scull
