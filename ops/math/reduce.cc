// Ops that combine the elements along some axes.

#include "ops/math/reduce.h"

#include <bitset>

#include "ops/math/elementwise.h"
#include "ops/rules.h"

namespace scull {
namespace {

using AxisSet = std::bitset<DDim::kMaxRank>;

// Reductions name their first three attributes in several ways, so these are read by position.
enum { kAxes, kKeepsAxes, kReducesAll };

AxisSet ReducedAxes(const ExecutionContext& context) {
  const Ints named = context.AttrAt(kAxes).As<Ints>();
  AxisSet axes;
  if (named.empty() || context.AttrAt(kReducesAll).As<bool>()) return axes.set();
  for (const int64_t axis : named) axes.set(AxisOf(context.GetInputDim("X"), axis));
  return axes;
}

DDim Without(const AxisSet& axes, const DDim& dims, bool keep_as_ones) {
  DDim rest;
  for (int axis = 0; axis < dims.size(); ++axis) {
    if (!axes[axis] || keep_as_ones) rest.push_back(axes[axis] ? 1 : dims[axis]);
  }
  return rest;
}

void SetReducedOutput(InferShapeContext& context, DataType dtype) {
  const bool keep_dim = context.AttrAt(kKeepsAxes).As<bool>();
  context.SetOutputDim("Out", Without(ReducedAxes(context), context.GetInputDim("X"), keep_dim),
                       dtype);
}

void ReduceRule(InferShapeContext& context) { SetReducedOutput(context, DataType::kUndefined); }
void TruthRule(InferShapeContext& context) { SetReducedOutput(context, DataType::kBool); }

void ExtremeRule(InferShapeContext& context) {
  SCULL_ENFORCE(context.InputTensor("X").numel() > 0 || ReducedShape(context).Product() == 0,
                "an empty axis has no largest or smallest element");
  ReduceRule(context);
}

DataType TypeOfSum(DataType given, DataType asked = DataType::kUndefined) {
  if (asked != DataType::kUndefined) return asked;
  return given == DataType::kBool || given == DataType::kInt32 ? DataType::kInt64 : given;
}

void Sum(OpBuilder& op) {
  op.Attr<DataType>("out_dtype", DataType::kUndefined);
  op.Shape([](InferShapeContext& c) {
    SetReducedOutput(c, TypeOfSum(c.InputTensor("X").dtype(), c.Attr<DataType>("out_dtype")));
  });
  op.OfType([](const TypeContext& c) {
    const Attribute* asked = c.FixedAttr("out_dtype");
    return asked ? TypeOfSum(c.Input("X").dtype, asked->As<DataType>()) : DataType::kUndefined;
  });
}

int ReducedRank(const TypeContext& context) {
  const Attribute* keeps_axes = context.FixedAttr("keep_dim");
  return keeps_axes && keeps_axes->As<bool>() ? context.Input("X").rank : ValueType::kUnknownRank;
}

void UpgradeMean(OpDesc& op) {
  if (op.type == "mean") op.attrs["reduce_all"] = true;
}

constexpr const char* kPirNames = "axis=dim, keepdim=keep_dim";

// clang-format off
void Reduction(OpBuilder& op) {
  op.Input("X")
    .Attr<IntList>("dim", {0})
    .Attr<bool>("keep_dim", false)
    .Attr<bool>("reduce_all", false)
    .Output("Out").OfRank(ReducedRank)
    .Shape(ReduceRule);
}
// clang-format on

void ArgExtremeRule(InferShapeContext& context) {
  const DDim& x = context.GetInputDim("X");
  AxisSet axes;
  if (context.Attr<bool>("flatten")) {
    axes.set();
  } else {
    axes.set(AxisOf(x, context.Attr<int64_t>("axis")));
  }
  const DDim out = Without(axes, x, context.Attr<bool>("keepdims"));
  SCULL_ENFORCE(x.Product() > 0 || out.Product() == 0,
                "an empty axis has no largest or smallest element");
  context.SetOutputDim("Out", out, IndexType(context));
}

// clang-format off
void ArgExtreme(OpBuilder& op) {
  op.Input("X")
    .Attr<int64_t>("axis", -1)
    .Attr<bool>("flatten", false)
    .Attr<bool>("keepdims", false).ForRule()
    .Attr<DataType>("dtype", DataType::kInt64).ForRule()
    .Output("Out").OfType(DeclaredIndexType)
    .Shape(ArgExtremeRule);
}
// clang-format on

void ReduceAsRule(InferShapeContext& c) {
  const DenseTensor& x = c.InputTensor("x");
  CheckBroadcastsTo(c, "target", x.dims());
  c.SetOutputDim("out", c.GetInputDim("target"), TypeOfSum(x.dtype()));
}

void IdentityLossRule(InferShapeContext& c) {
  c.SetOutputDim("Out", c.Attr<int>("reduction") == 2 ? c.GetInputDim("X") : DDim());
}

void DistanceRule(InferShapeContext& context) {
  BinaryShapes(context.GetInputDim("X"), context.GetInputDim("Y"));  // throws unless they broadcast
  context.SetOutputDim("Out", {});
}

void MaxoutRule(InferShapeContext& context) {
  DDim dims = context.GetInputDim("X");
  const int axis = dims.Axis(context.Attr<int>("axis"));
  const int groups = context.Attr<int>("groups");
  SCULL_ENFORCE(dims[axis] % groups == 0, dims[axis], " channels do not make groups of ", groups);
  dims[axis] /= groups;
  context.SetOutputDim("Out", dims);
}

}  // namespace

int AxisOf(const DDim& dims, int64_t axis) { return (dims.empty() ? DDim{1} : dims).Axis(axis); }

DataType IndexType(const ExecutionContext& context) {
  const auto dtype = context.Attr<DataType>("dtype");
  if (dtype == DataType::kInt32) return dtype;
  SCULL_ENFORCE(dtype == DataType::kUndefined || dtype == DataType::kInt64,
                "an index cannot be of dtype ", dtype);
  return DataType::kInt64;
}

DataType DeclaredIndexType(const TypeContext& context) {
  const Attribute* dtype = context.FixedAttr("dtype");
  if (!dtype) return DataType::kUndefined;
  return dtype->As<DataType>() == DataType::kInt32 ? DataType::kInt32 : DataType::kInt64;
}

DDim ReducedShape(const ExecutionContext& context) {
  return Without(ReducedAxes(context), context.GetInputDim("X"), true);
}

AxisLines::AxisLines(const DDim& dims, int64_t axis) {
  const int along = AxisOf(dims, axis);
  if (dims.empty()) return;
  outer = dims.Product(0, along);
  length = dims[along];
  inner = dims.Product(along + 1, dims.size());
}

// clang-format off
SCULL_PURE_OP(reduce_sum, "The sum along some axes.")
    .With(Reduction)
    .With(Sum)
    .Pir({.name = "sum", .operands = "X, dim", .renamed = "keepdim=keep_dim, dtype=out_dtype"});

SCULL_PURE_OP(nansum, "The sum along some axes of what is not NaN.")
    .With(Reduction)
    .With(Sum)
    .Pir({.renamed = "axis=dim, keepdim=keep_dim, dtype=out_dtype"});

SCULL_PURE_OP(reduce_as, "Sums x over the axes along which target would broadcast to it.")
    .Input("x")
    .Input("target").ShapeOnly()
    .Output("out").RankOf("target")
    .OfType([](const TypeContext& c) { return TypeOfSum(c.Input("x").dtype); })
    .Shape(ReduceAsRule)
    .Pir();

SCULL_PURE_OP(identity_loss, "The sum of X, its mean or X itself, as `reduction` is 0, 1 or 2.")
    .Input("X")
    .Attr<int>("reduction", 1).OneOf({0, 1, 2})
    .Output("Out")
    .Shape(IdentityLossRule)
    .Pir();

SCULL_PURE_OP(var, "The squared deviations along some axes, summed, over their count - correction.")
    .With(Reduction)
    .Attr<double>("correction", 1)
    .Pir({.renamed = kPirNames});

SCULL_PURE_OP(std, "The square root of var.")
    .With(Reduction)
    .Attr<double>("correction", 1)
    .Pir({.renamed = kPirNames});

SCULL_PURE_OP(reduce_mean, "The mean along some axes.")
    .With(Reduction)
    .Also("mean").Upgrade(UpgradeMean)
    .Pir({.name = "mean", .operands = "X, dim", .renamed = kPirNames})
    .Pir({.name = "mean_all", .adjust = [](OpDesc& op) { op.attrs["reduce_all"] = true; }});

SCULL_PURE_OP(reduce_prod, "The product along some axes.")
    .With(Reduction)
    .Pir({.name = "prod", .operands = "X, dim", .renamed = kPirNames});

SCULL_PURE_OP(reduce_max, "The largest element along some axes.")
    .With(Reduction)
    .Shape(ExtremeRule)
    .Also("reduce_amax")
    .Pir({.name = "max", .operands = "X, dim", .renamed = kPirNames})
    .Pir({.name = "amax", .renamed = kPirNames});

SCULL_PURE_OP(reduce_min, "The smallest element along some axes.")
    .With(Reduction)
    .Shape(ExtremeRule)
    .Also("reduce_amin")
    .Pir({.name = "min", .operands = "X, dim", .renamed = kPirNames})
    .Pir({.name = "amin", .renamed = kPirNames});

SCULL_PURE_OP(reduce_all, "Whether all elements along some axes are non-zero.")
    .With(Reduction)
    .OfType(DataType::kBool)
    .Shape(TruthRule).Stepwise()
    .Pir({.name = "all", .renamed = kPirNames});

SCULL_PURE_OP(reduce_any, "Whether any element along some axes is non-zero.")
    .With(Reduction)
    .OfType(DataType::kBool)
    .Shape(TruthRule).Stepwise()
    .Pir({.name = "any", .renamed = kPirNames});

SCULL_PURE_OP(logsumexp, "log(sum(exp(X))) along some axes.")
    .Input("X")
    .Attr<IntList>("axis", {0})
    .Attr<bool>("keepdim", false)
    .Attr<bool>("reduce_all", false)
    .Output("Out")
    .Shape(ReduceRule)
    .Pir();

SCULL_PURE_OP(frobenius_norm, "sqrt(sum(X * X)) along some axes.")
    .With(Reduction)
    .Pir({.operands = "X, dim"});

SCULL_PURE_OP(p_norm, "sum(|X| ^ porder) ^ (1 / porder) along an axis; order 0 counts non-zeros.")
    .Input("X")
    .Attr<int>("axis", -1)
    .Attr<bool>("keepdim", false)
    .Attr<bool>("asvector", false)
    .Attr<float>("porder", 2)
    .Output("Out")
    .Shape(ReduceRule)
    .Pir();

SCULL_PURE_OP(dist, "The p-norm of X - Y, over all elements.")
    .Input("X")
    .Input("Y")
    .Attr<float>("p", 2)
    .Output("Out")
    .Shape(DistanceRule)
    .Pir();

SCULL_PURE_OP(arg_max, "The index of the first largest element along an axis.")
    .With(ArgExtreme)
    .Pir({.name = "argmax", .operands = "X, axis"});

SCULL_PURE_OP(arg_min, "The index of the first smallest element along an axis.")
    .With(ArgExtreme)
    .Pir({.name = "argmin", .operands = "X, axis"});

SCULL_PURE_OP(maxout, "The largest of every `groups` neighbouring channels.")
    .Input("X")
    .Attr<int>("groups").GreaterThan(0)
    .Attr<int>("axis", 1)
    .Output("Out").RankOf("X")
    .Shape(MaxoutRule)
    .Pir();

// clang-format on

}  // namespace scull
