// Products of pairs of vectors.

#include <algorithm>

#include "framework/registry/op_builder.h"
#include "ops/rules.h"

namespace scull {
namespace {

void CrossRule(InferShapeContext& context) {
  const DDim& dims = context.GetInputDim("X");
  SCULL_ENFORCE(dims == context.GetInputDim("Y"), "X and Y differ in shape");
  if (const int axis = context.Attr<int>("dim"); axis != DDim::kMaxRank) {
    SCULL_ENFORCE_EQ(dims.at(axis), 3, "size of axis ", axis);
  }
  SCULL_ENFORCE(std::ranges::count(dims, 3) > 0, "no axis has size 3");
  SameAsX(context);
}

void CosineRule(InferShapeContext& context) {
  const DDim& x = context.GetInputDim("X");
  const DDim& y = context.GetInputDim("Y");
  SCULL_ENFORCE(x.size() >= 2 && y.size() >= 2 && x.Slice(1, x.size()) == y.Slice(1, y.size()),
                "X and Y need rows of one shape");
  SCULL_ENFORCE(y[0] == x[0] || y[0] == 1, "Y has ", y[0], " rows for ", x[0], " of X");
  context.SetOutputDim("Out", {x[0], 1});
}

}  // namespace

// clang-format off
SCULL_PURE_OP(cross, "The cross product along an axis; 9 means the first whose size is 3.")
    .Input("X")
    .Input("Y")
    .Attr<int>("dim", DDim::kMaxRank)
    .Output("Out").RankOf("X")
    .Shape(CrossRule)
    .Pir({.renamed = "axis=dim"});

SCULL_PURE_OP(cos_sim, "The cosine of the angle between each row of X and that of Y.")
    .Input("X")
    .Input("Y")
    .Output("Out").OfRank(2)
    .ForTraining("XNorm")
    .ForTraining("YNorm")
    .Shape(CosineRule);
// clang-format on

}  // namespace scull
