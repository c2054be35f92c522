// Ops that cut images into patches, or add patches up into images.

#include "ops/nn/patches.h"

#include "ops/tensor_rules.h"

namespace scull {
namespace {

void UnfoldShape(InferShapeContext& context) {
  const PatchSpec spec(context);
  const DDim& x = context.GetInputDim("X");
  context.SetOutputDim("Y", {x[0], DDim{x[1], spec.kernel[0], spec.kernel[1]}.Product(),
                             MultiplySizes(spec.count[0], spec.count[1])});
}

void FoldShape(InferShapeContext& context) {
  const PatchSpec spec(context);
  const DDim& x = context.GetInputDim("X");
  const int64_t area = spec.kernel[0] * spec.kernel[1];
  SCULL_ENFORCE(x[1] % area == 0, "size ", x[1], " is not a multiple of the kernel's ", area);
  SCULL_ENFORCE_EQ(x[2], MultiplySizes(spec.count[0], spec.count[1]), "number of patches");
  context.SetOutputDim("Y", {x[0], x[1] / area, spec.image[0], spec.image[1]});
}

// clang-format off
void Patches(OpBuilder& op) {
  op.Input("X")
    .Attr<IntList>("kernel_sizes")
    .Attr<IntList>("strides")
    .Attr<IntList>("paddings")
    .Attr<IntList>("dilations")
    .Output("Y")
    .Pir();
}
// clang-format on

}  // namespace

PatchSpec::PatchSpec(const ExecutionContext& context) {
  const bool folds = context.op().Type() == "fold";
  const DDim& x = context.GetInputDim("X");
  SCULL_ENFORCE_EQ(x.size(), folds ? 3 : 4, "rank of X");
  const Ints paddings = ListOf(context, "paddings", 4);
  for (int i = 0; i < 2; ++i) {
    image[i] = folds ? ListOf(context, "output_sizes", 2)[i] : x[2 + i];
    kernel[i] = ListOf(context, "kernel_sizes", 2)[i];
    stride[i] = ListOf(context, "strides", 2)[i];
    dilation[i] = ListOf(context, "dilations", 2)[i];
    before[i] = paddings[i];
    SCULL_ENFORCE(image[i] >= 0 && kernel[i] > 0 && stride[i] > 0 && dilation[i] > 0,
                  "sizes, strides and dilations must be positive");
    const int64_t padded = paddings[i] + image[i] + paddings[2 + i];
    const int64_t reach = (kernel[i] - 1) * dilation[i] + 1;
    SCULL_ENFORCE(reach <= padded, "a kernel that spans ", reach, " does not fit in ", padded);
    count[i] = (padded - reach) / stride[i] + 1;
  }
}

// clang-format off
SCULL_PURE_OP(unfold, "The patches of each image, as the columns of a matrix.")
    .With(Patches)
    .Shape(UnfoldShape);

SCULL_PURE_OP(fold, "Adds patches, given as columns, into images of output_sizes.")
    .With(Patches)
    .Attr<IntList>("output_sizes")
    .Shape(FoldShape);
// clang-format on

}  // namespace scull
