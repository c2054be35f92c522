// Arithmetic on two or more tensors, element by element.

#include "ops/math/elementwise.h"

#include "framework/core/complex_types.h"
#include "ops/rules.h"

namespace scull {
namespace {

DDim PlacedAt(int64_t axis, const DDim& dims, int rank) {
  DDim placed = DDim::Filled(rank, 1);
  for (int own = 0; own < dims.size(); ++own) {
    if (dims[own] == 1) continue;  // old exporters let trailing ones hang over the end
    SCULL_ENFORCE(axis >= 0 && axis < rank - own, "a shape of rank ", dims.size(),
                  " does not fit in one of rank ", rank, " from axis ", axis);
    placed[axis + own] = dims[own];
  }
  return placed;
}

void BroadcastXAndY(InferShapeContext& context) {
  context.SetOutputDim("Out", BinaryShapes(context).out);
}

// A real operand may meet a complex one.
void ArithmeticSlots(OpBuilder& op) {
  op.With(BinarySlots).Shape([](InferShapeContext& context) {
    context.SetOutputDim("Out", BinaryShapes(context).out, PromotedTypeOf(context));
  });
  op.OfType([](const TypeContext& context) {
    return PromotedOrUnknown(context.Input("X").dtype, context.Input("Y").dtype);
  });
}

bool AlignsEnds(const OpDesc& op) { return op.Attr<int>("axis") == -1; }

void Atan2Rule(InferShapeContext& context) {
  const DataType dtype = context.InputTensor("X1").dtype();
  context.SetOutputDim("Out", BinaryShapes(context).out, RealOr(DataType::kFloat64, dtype));
}

void SumRule(InferShapeContext& context) {
  const InputList terms = context.Inputs("X");
  const DenseTensor* first = &terms[0];
  for (const DenseTensor& term : terms) {
    SCULL_ENFORCE_EQ(term.dtype(), first->dtype(), "dtype of a term");
    if (first->numel() == 0) first = &term;  // Paddle skips empty terms
    SCULL_ENFORCE(term.numel() == 0 || term.dims() == first->dims() ||
                      (term.numel() == 1 && first->numel() == 1),
                  "the terms differ in shape");
  }
  context.SetOutputDim("Out", first->dims());
}

void LerpRule(InferShapeContext& context) {
  const DDim ends = BroadcastShape(context.GetInputDim("X"), context.GetInputDim("Y"));
  context.SetOutputDim("Out", BroadcastShape(ends, context.GetInputDim("Weight")));
}

}  // namespace

BinaryShapes::BinaryShapes(const ExecutionContext& context)
    : BinaryShapes(InputList(context.InputVarsAt(0))[0].dims(),
                   InputList(context.InputVarsAt(1))[0].dims(), context.Attr<int>("axis")) {}

BinaryShapes::BinaryShapes(const DDim& x_dims, const DDim& y_dims, int64_t axis)
    : x(x_dims), y(y_dims) {
  if (x.size() != y.size()) {
    DDim& shorter = x.size() < y.size() ? x : y;
    const int rank = std::max(x.size(), y.size());
    shorter = PlacedAt(axis < 0 ? rank - shorter.size() + axis + 1 : axis, shorter, rank);
  }
  out = BroadcastShape(x, y);
}

void UnarySlots(OpBuilder& op) { op.Input("X").Output("Out").Shape(SameAsX).Elementwise(); }

DataType RealOr(DataType fallback, DataType dtype) {
  return dtype == DataType::kUndefined || IsFloatingPoint(PartTypeOf(dtype)) ? dtype : fallback;
}

void BinarySlots(OpBuilder& op) {
  op.Input("X").Input("Y").Attr<int>("axis", -1).Output("Out").Shape(BroadcastXAndY).Elementwise();
}

// clang-format off
SCULL_PURE_OP(elementwise_add, "X + Y.")
    .With(ArithmeticSlots)
    .Commutative(AlignsEnds).Pir({.name = "add"});
SCULL_PURE_OP(elementwise_sub, "X - Y.").With(ArithmeticSlots).Pir({.name = "subtract"});
SCULL_PURE_OP(elementwise_mul, "X * Y.")
    .With(ArithmeticSlots)
    .Commutative(AlignsEnds).Pir({.name = "multiply"});
SCULL_PURE_OP(elementwise_div, "X / Y; integers round toward zero.")
    .With(ArithmeticSlots)
    .Pir({.name = "divide"});
SCULL_PURE_OP(trunc_divide, "X / Y, rounded toward zero.").With(BinarySlots).Stepwise().Pir();
SCULL_PURE_OP(elementwise_mod, "The remainder of X / Y, with the sign of Y.")
    .With(BinarySlots).Stepwise()
    .Pir({.name = "remainder"});
SCULL_PURE_OP(elementwise_floordiv, "X / Y, rounded down.")
    .With(BinarySlots).Stepwise()
    .Pir({.name = "floor_divide"});
SCULL_PURE_OP(elementwise_pow, "X to the power of Y.").With(BinarySlots).Pir();
SCULL_PURE_OP(elementwise_max, "The larger of X and Y.").With(BinarySlots).Pir({.name = "maximum"});
SCULL_PURE_OP(elementwise_min, "The smaller of X and Y.").With(BinarySlots).Pir({.name = "minimum"});
SCULL_PURE_OP(elementwise_fmax, "The larger of X and Y, ignoring a NaN.")
    .With(BinarySlots)
    .Pir({.name = "fmax"});
SCULL_PURE_OP(elementwise_fmin, "The smaller of X and Y, ignoring a NaN.")
    .With(BinarySlots)
    .Pir({.name = "fmin"});
SCULL_PURE_OP(elementwise_heaviside, "0 where X < 0, Y where X = 0, and 1 where X > 0.")
    .With(BinarySlots).Stepwise()
    .Pir({.name = "heaviside"});
SCULL_PURE_OP(copysign, "The magnitude of X with the sign of Y.").With(BinarySlots).Pir();

SCULL_PURE_OP(atan2, "The angle of the point whose height is X1 and whose width is X2.")
    .Input("X1")
    .Input("X2")
    .Attr<int>("axis", -1)
    .Output("Out")
    .OfType([](const TypeContext& c) { return RealOr(DataType::kFloat64, c.Input("X1").dtype); })
    .Elementwise()
    .Shape(Atan2Rule)
    .Pir();

SCULL_PURE_OP(sum, "Adds tensors of one shape.")
    .Input("X").List()
    .Output("Out")
    .Shape(SumRule)
    .Pir({.name = "add_n"});

SCULL_PURE_OP(lerp, "X + Weight * (Y - X).")
    .Input("X")
    .Input("Y")
    .Input("Weight")
    .Output("Out")
    .Elementwise()
    .Shape(LerpRule)
    .Pir();
// clang-format on

}  // namespace scull
