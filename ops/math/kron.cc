#include "framework/registry/op_builder.h"
#include "ops/rules.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

void KronRule(InferShapeContext& c) {
  const DenseTensor &x = c.InputTensor("X"), &y = c.InputTensor("Y");
  SCULL_ENFORCE_EQ(y.dtype(), x.dtype(), "dtype of Y");
  DDim dims = x.rank() < y.rank() ? y.dims() : x.dims();
  for (int back = 1; back <= std::min(x.rank(), y.rank()); ++back) {
    dims[dims.size() - back] = MultiplySizes(x.dims().at(-back), y.dims().at(-back));
  }
  c.SetOutputDim("Out", dims);
}

}  // namespace

// clang-format off
SCULL_PURE_OP(kron, "The Kronecker product: each element of X becomes that multiple of Y.")
    .Input("X")
    .Input("Y")
    .Output("Out")
    .OfRank([](const TypeContext& c) { return HigherRank(c.Input("X").rank, c.Input("Y").rank); })
    .Shape(KronRule)
    .Pir();
// clang-format on

}  // namespace scull
