// Ops that give a running result along an axis.

#include "framework/registry/op_builder.h"
#include "ops/math/reduce.h"

namespace scull {
namespace {

void ScanRule(InferShapeContext& context) {
  const DDim& x = context.GetInputDim("X");
  if (context.Attr<bool>("flatten")) return context.SetOutputDim("Out", {x.Product()});
  AxisOf(x, context.AttrAt(0).As<int>());  // named `axis` or `dim`
  context.SetOutputDim("Out", x);
}

int ScanRank(const TypeContext& context) {
  const Attribute* flatten = context.FixedAttr("flatten");
  return !flatten ? ValueType::kUnknownRank : flatten->As<bool>() ? 1 : context.Input("X").rank;
}

// clang-format off
void Scan(OpBuilder& op) {
  op.Input("X")
    .Attr<int>("axis", -1)
    .Attr<bool>("flatten", false)
    .Attr<bool>("exclusive", false)
    .Attr<bool>("reverse", false)
    .Output("Out").OfRank(ScanRank)
    .Shape(ScanRule);
}
// clang-format on

void RunningExtremeRule(InferShapeContext& context) {
  const DDim& x = context.GetInputDim("x");
  AxisOf(x, context.Attr<int>("axis"));
  context.SetOutputDim("out", x);
  context.SetOutputDim("indices", x, IndexType(context));
}

// clang-format off
void RunningExtreme(OpBuilder& op) {
  op.Input("x")
    .Attr<int>("axis", -1)
    .Attr<DataType>("dtype", DataType::kInt64).ForRule()
    .Output("out").RankOf("x")
    .Output("indices").OfType(DeclaredIndexType).RankOf("x")
    .Shape(RunningExtremeRule)
    .Pir();
}
// clang-format on

}  // namespace

// clang-format off
SCULL_PURE_OP(cumsum, "The running sum along an axis.").With(Scan).Pir({.operands = "X, axis"});
SCULL_PURE_OP(logcumsumexp, "log(cumsum(exp(X))).").With(Scan).Pir();
SCULL_PURE_OP(cumprod, "The running product along an axis.")
    .Input("X")
    .Attr<int>("dim", -1)
    .Attr<bool>("flatten", false)
    .Attr<bool>("exclusive", false)
    .Attr<bool>("reverse", false)
    .Output("Out").OfRank(ScanRank)
    .Shape(ScanRule)
    .Pir();
SCULL_PURE_OP(cummax, "The running maximum along an axis, and its index.").With(RunningExtreme);
SCULL_PURE_OP(cummin, "The running minimum along an axis, and its index.").With(RunningExtreme);
// clang-format on

}  // namespace scull
