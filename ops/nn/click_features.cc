// How click-through models prepare their features. A row is made of slots, each of which starts
// with how often its item was shown, and then how often it was clicked.

#include "framework/registry/op_builder.h"

namespace scull {
namespace {

void DataNormRule(InferShapeContext& c) {
  const DDim& x = c.GetInputDim("X");
  SCULL_ENFORCE_EQ(x.size(), 2, "rank of X");
  const auto check = [&](const char* slot) {
    SCULL_ENFORCE_EQ(c.GetInputDim(slot), DDim{x[1]}, "shape of ", slot);
  };
  for (const char* slot : {"BatchSize", "BatchSum", "BatchSquareSum"}) check(slot);
  if (c.Attr<bool>("enable_scale_and_shift")) {
    for (const char* slot : {"scale_w", "bias"}) check(slot);
  }
  const int slot_dim = c.Attr<int>("slot_dim");
  SCULL_ENFORCE(slot_dim <= 0 || x[1] % slot_dim == 0, "slot_dim, ", slot_dim,
                ", does not divide the ", x[1], " columns of X");
  c.SetOutputDim("Y", x);
  c.SetOutputDim("Means", {x[1]});
  c.SetOutputDim("Scales", {x[1]});
  c.ShareLoD("X", "Y");
}

void CvmRule(InferShapeContext& c) {
  const DDim& x = c.GetInputDim("X");
  SCULL_ENFORCE(x.size() == 2 && x[1] >= 2, "X must be a matrix of at least two columns");
  c.SetOutputDim("Y", {x[0], c.Attr<bool>("use_cvm") ? x[1] : x[1] - 2});
}

}  // namespace

// clang-format off
SCULL_PURE_OP(data_norm,
              "Normalises the columns of X by running sums. A slot of `slot_dim` columns that "
              "starts with 0 becomes zeros.")
    .Input("X")
    .Input("BatchSize")
    .Input("BatchSum")
    .Input("BatchSquareSum")
    .Input("scale_w").Optional()
    .Input("bias").Optional()
    .Attr<int>("slot_dim", -1)
    .Attr<bool>("enable_scale_and_shift", false)
    .Output("Y").OfRank(2)
    .Output("Means").Optional().OfRank(1)
    .Output("Scales").Optional().OfRank(1)
    .Shape(DataNormRule);

SCULL_PURE_OP(cvm,
              "Turns the counts in the first two columns into log(shown + 1) and the logarithm of "
              "the click rate or, unless `use_cvm`, drops them.")
    .Input("X")
    .Input("CVM").Optional().ShapeOnly()
    .Attr<bool>("use_cvm", true)
    .Output("Y").OfRank(2)
    .Shape(CvmRule)
    .Pir();
// clang-format on

}  // namespace scull
