#include "framework/registry/op_builder.h"
#include "ops/sequence/sequence.h"

namespace scull {
namespace {

void EraseRule(InferShapeContext& c) {
  const DenseTensor& x = c.InputTensor("X");
  Sequences(x, "X");
  SCULL_ENFORCE_EQ(RowSize(x), 1, "elements in a row of X");
  c.SetOutputDim("Out", {-1, 1});
}

}  // namespace

// clang-format off
SCULL_PURE_OP(sequence_erase, "Each sequence of ids without those in `tokens`.")
    .Input("X")
    .Attr<IntList>("tokens", {})
    .Output("Out").OfRank(2)
    .Shape(EraseRule);
// clang-format on

}  // namespace scull
