#include "framework/registry/op_builder.h"

namespace scull {
namespace {

void CorrelationRule(InferShapeContext& c) {
  DDim dims = c.GetInputDim("Input1");
  SCULL_ENFORCE_EQ(dims.size(), 4, "rank of Input1");
  SCULL_ENFORCE_EQ(c.GetInputDim("Input2"), dims, "shape of Input2");
  const int64_t reach = c.Attr<int>("max_displacement"), stride = c.Attr<int>("stride1");
  const int64_t border = reach + (c.Attr<int>("kernel_size") - 1) / 2 - c.Attr<int>("pad_size");
  const int64_t side = reach / c.Attr<int>("stride2") * 2 + 1;
  dims[1] = DDim{side, side}.Product();
  for (const int axis : {2, 3}) {
    SCULL_ENFORCE_GE(dims[axis], 2 * border, "size of an image, for this displacement and padding");
    dims[axis] = (dims[axis] - 2 * border + stride - 1) / stride;
  }
  c.SetOutputDim("Output", dims);
}

}  // namespace

// clang-format off
SCULL_PURE_OP(correlation,
              "The cost volume of optical flow: a channel for each displacement, with the mean "
              "product of a patch of Input1 and the displaced patch of Input2.")
    .Input("Input1")
    .Input("Input2")
    .Attr<int>("pad_size").AtLeast(0)
    .Attr<int>("kernel_size").AtLeast(1)
    .Attr<int>("max_displacement").AtLeast(0)
    .Attr<int>("stride1").AtLeast(1)
    .Attr<int>("stride2").AtLeast(1)
    .Attr<int>("corr_type_multiply", 1).ForRule()  // Paddle multiplies whatever it says
    .Output("Output").OfRank(4)
    .Shape(CorrelationRule)
    .Pir();
// clang-format on

}  // namespace scull
