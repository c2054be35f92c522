// Comparisons, and what is done with their results.

#include <absl/strings/numbers.h>

#include "ops/math/elementwise.h"
#include "ops/rules.h"

namespace scull {
namespace {

void UnaryTest(OpBuilder& op) {
  op.With(UnarySlots).OfType(DataType::kBool).Shape([](InferShapeContext& context) {
    context.SetOutputDim("Out", context.GetInputDim("X"), DataType::kBool);
  });
}

void BoolForEachPair(InferShapeContext& context) {
  context.SetOutputDim("Out", BinaryShapes(context).out, DataType::kBool);
}

void BinaryTest(OpBuilder& op) {
  op.With(BinarySlots).OfType(DataType::kBool).Stepwise().Shape(BoolForEachPair);
}

void OneBool(InferShapeContext& context) { context.SetOutputDim("Out", {}, DataType::kBool); }

// Legacy programs write these tolerances as text.
void ParseTolerances(OpDesc& op) {
  for (auto& [name, value] : op.attrs) {
    if ((name != "rtol" && name != "atol") || value.type() != AttrType::kString) continue;
    double number = 0;
    SCULL_ENFORCE(absl::SimpleAtod(value.As<std::string>(), &number), name, " is not a number");
    value = number;
  }
}

// clang-format off
void Closeness(OpBuilder& op) {
  op.Input("Input")
    .Input("Other")
    .Attr<int>("axis", -1)
    .Attr<double>("rtol", 1e-5).OrInput("Rtol")
    .Attr<double>("atol", 1e-8).OrInput("Atol")
    .Attr<bool>("equal_nan", false)
    .Output("Out").OfType(DataType::kBool)
    .Upgrade(ParseTolerances)
    .Pir({.operands = "Input, Other, rtol, atol"});
}
// clang-format on

void WhereRule(InferShapeContext& context) {
  const DenseTensor& x = context.InputTensor("X");
  const DenseTensor& y = context.InputTensor("Y");
  const DenseTensor& condition = context.InputTensor("Condition");
  SCULL_ENFORCE_EQ(condition.dtype(), DataType::kBool, "dtype of Condition");
  SCULL_ENFORCE_EQ(y.dtype(), x.dtype(), "dtype of Y");
  context.SetOutputDim("Out", BroadcastShape(condition.dims(), BroadcastShape(x.dims(), y.dims())),
                       x.dtype());
}

}  // namespace

// clang-format off
SCULL_PURE_OP(equal, "X == Y.").With(BinaryTest).Pir();
SCULL_PURE_OP(not_equal, "X != Y.").With(BinaryTest).Pir();
SCULL_PURE_OP(less_than, "X < Y.").With(BinaryTest).Pir();
SCULL_PURE_OP(less_equal, "X <= Y.").With(BinaryTest).Pir();
SCULL_PURE_OP(greater_than, "X > Y.").With(BinaryTest).Pir();
SCULL_PURE_OP(greater_equal, "X >= Y.").With(BinaryTest).Pir();
SCULL_PURE_OP(isclose, "|Input - Other| <= atol + rtol * |Other|.")
    .With(Closeness)
    .Elementwise()
    .Shape(BoolForEachPair);
SCULL_PURE_OP(allclose, "Whether isclose holds everywhere.").With(Closeness).Shape(OneBool);
SCULL_PURE_OP(equal_all, "Whether X and Y have the same shape and elements.")
    .Input("X")
    .Input("Y")
    .Output("Out").OfType(DataType::kBool).OfRank(0)
    .Shape(OneBool).Stepwise()
    .Pir();

SCULL_PURE_OP(isnan_v2, "Whether X is NaN.").With(UnaryTest).Pir({.name = "isnan"});
SCULL_PURE_OP(isinf_v2, "Whether X is infinite.").With(UnaryTest).Pir({.name = "isinf"});
SCULL_PURE_OP(isfinite_v2, "Whether X is finite.").With(UnaryTest).Pir({.name = "isfinite"});

SCULL_PURE_OP(logical_and, "Whether both X and Y are non-zero.").With(BinaryTest).Pir();
SCULL_PURE_OP(logical_or, "Whether X or Y is non-zero.").With(BinaryTest).Pir();
SCULL_PURE_OP(logical_xor, "Whether just one of X and Y is non-zero.").With(BinaryTest).Pir();
SCULL_PURE_OP(logical_not, "Whether X is zero.").With(UnaryTest).Stepwise().Pir();

SCULL_PURE_OP(bitwise_and, "X & Y.").With(BinarySlots).Pir();
SCULL_PURE_OP(bitwise_or, "X | Y.").With(BinarySlots).Pir();
SCULL_PURE_OP(bitwise_xor, "X ^ Y.").With(BinarySlots).Pir();
SCULL_PURE_OP(bitwise_not, "~X.").With(UnarySlots).Pir();
SCULL_PURE_OP(bitwise_left_shift, "X << Y.").With(BinarySlots).Pir();
SCULL_PURE_OP(bitwise_right_shift, "X >> Y, which keeps the sign if is_arithmetic.")
    .With(BinarySlots)
    .Attr<bool>("is_arithmetic", true)
    .Pir();

SCULL_PURE_OP(where, "X where Condition holds, and Y elsewhere.")
    .Input("Condition")
    .Input("X")
    .Input("Y")
    .Output("Out")
    .Elementwise()
    .Shape(WhereRule)
    .KernelTypeFrom("X")
    .Pir()
    .Pir({.name = "masked_fill", .operands = "Y, Condition, X"});
// clang-format on

}  // namespace scull
