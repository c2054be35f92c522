#include "framework/registry/op_builder.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

void AccuracyRule(InferShapeContext& c) {
  const DDim& guesses = IndexInput(c, "Indices").dims();
  SCULL_ENFORCE_EQ(guesses.size(), 2, "rank of Indices");
  SCULL_ENFORCE_EQ(IndexInput(c, "Label").numel(), guesses[0], "size of Label");
  c.SetOutputDim("Accuracy", {}, DataType::kFloat32);
  c.SetOutputDim("Correct", {}, DataType::kInt32);
  c.SetOutputDim("Total", {}, DataType::kInt32);
}

}  // namespace

// clang-format off
SCULL_PURE_OP(accuracy, "The share of the rows of Indices, from top_k, that hold their Label.")
    .Input("Out").ShapeOnly()
    .Input("Indices")
    .Input("Label")
    .Output("Accuracy").OfType(DataType::kFloat32).OfRank(0)
    .Output("Correct").Optional().OfType(DataType::kInt32).OfRank(0)
    .Output("Total").Optional().OfType(DataType::kInt32).OfRank(0)
    .Shape(AccuracyRule)
    .Pir();
// clang-format on

}  // namespace scull
