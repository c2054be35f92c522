#include "ops/fused/matmul.h"

#include <algorithm>

#include "ops/rules.h"

namespace scull::fused {
namespace {

void PackedMatrixShape(InferShapeContext& context) {
  const int64_t columns = context.Attr<int64_t>("columns");
  CheckVector(context, "Matrix", context.Attr<int64_t>("depth") * columns);
  CheckVector(context, "Scale", columns);
  context.SetOutputDim("Out", {-1});
}

void LinearShape(InferShapeContext& context) {
  SetEpilogueOutput(context, LinearSpec(context).result, context.InputTensor("Matrix").dtype());
}

void MatmulShape(InferShapeContext& context) {
  context.SetOutputDim("Out", MatmulSpec(context).result);
}

void LstmShape(InferShapeContext& context) {
  const InputList gates = context.Inputs("Gates");
  const int64_t hidden = context.Attr<int64_t>("hidden"), states = context.Attr<int64_t>("states");
  const int64_t directions = std::ssize(gates);
  SCULL_ENFORCE(directions > 0 && gates.size() == context.Inputs("Matrix").size() &&
                    context.Attr<int64_t>("first_state") + directions <= states,
                "the directions do not match the weights and states");
  SCULL_ENFORCE_EQ(gates[0].rank(), 3, "rank of the input");
  const int64_t steps = gates[0].dims()[0], batch = gates[0].dims()[1];
  for (const DenseTensor& each : gates) {
    SCULL_ENFORCE_EQ(each.dims(), DDim({steps, batch, 4 * hidden}), "shape of the gates");
  }
  for (const char* state : {"InitH", "InitC"}) {
    SCULL_ENFORCE_EQ(context.GetInputDim(state), DDim({states, batch, hidden}), "shape of a state");
  }
  context.SetOutputDim("Out", {steps, batch, directions * hidden});
}

double MatmulFlops(const ExecutionContext& context) {
  const MatmulSpec spec(context);
  return 2.0 * spec.result.Product() * spec.depth;
}

void WithMatrix(OpBuilder& op) {
  op.Attr<int>("depth").GreaterThan(0).Attr<int>("columns").GreaterThan(0);
}

}  // namespace

void WithLinear(OpBuilder& op) {
  op.With(WithMatrix).Attr<int>("first_inner_axis", -1).Attr<bool>("matrix_is_vector", false);
}

int LinearRank(const TypeContext& context) {
  const OpDesc& op = context.op();
  if (op.Attr<bool>("matrix_is_vector")) return ValueType::kUnknownRank;
  const int inner = op.Attr<int>("first_inner_axis");
  const int rank = inner < 0 ? context.Input("X").rank : inner + 1;
  return op.Inputs("Residual").empty() ? rank : HigherRank(rank, context.Input("Residual").rank);
}

double LinearFlops(const ExecutionContext& context) {
  const LinearSpec spec(context);
  return 2.0 * spec.rows * spec.depth * spec.columns;
}

LinearSpec::LinearSpec(const ExecutionContext& context)
    : depth(context.Attr<int64_t>("depth")),
      columns(context.Attr<int64_t>("columns")),
      activation(ActivationOf(context)) {
  const DDim& x = context.GetInputDim("X");
  const int split = x.Axis(context.Attr<int64_t>("first_inner_axis"));
  SCULL_ENFORCE_EQ(x.Product(split, x.size()), depth, "inner size of the input");
  rows = x.Product(0, split);
  result = x.Slice(0, split);
  if (columns != 1 || !context.Attr<bool>("matrix_is_vector")) result.push_back(columns);
}

MatmulSpec::MatmulSpec(const ExecutionContext& context) : alpha(context.Attr<float>("alpha")) {
  const DDim &x = context.GetInputDim("X"), &y = context.GetInputDim("Y");
  SCULL_ENFORCE(!x.empty() && !y.empty(), "a matrix product cannot take a 0-d tensor");
  transpose_y = context.Attr<bool>("transpose_y") && y.size() > 1;
  rows = x.size() > 1 ? x.at(-2) : 1;
  depth = x.at(-1);
  columns = y.size() > 1 ? y.at(transpose_y ? -2 : -1) : 1;
  SCULL_ENFORCE_EQ(y.at(transpose_y || y.size() == 1 ? -1 : -2), depth, "inner size of Y");
  x_batch = x.Slice(0, std::max(x.size() - 2, 0));
  y_batch = y.Slice(0, std::max(y.size() - 2, 0));
  result = batch = BroadcastShape(x_batch, y_batch);
  if (x.size() > 1) result.push_back(rows);
  if (y.size() > 1) result.push_back(columns);
}

// clang-format off
SCULL_PURE_OP(_pack_matrix, "Rearranges a matrix for this place's fused products.")
    .Input("Matrix")
    .Input("Scale").Optional()
    .With(WithMatrix)
    .Attr<bool>("transposed", false)
    .Output("Out")
    .Shape(PackedMatrixShape);

SCULL_PURE_OP(_linear, "X times a packed matrix, with an epilogue.")
    .Input("X")
    .Input("Matrix")
    .With(WithEpilogue)
    .With(WithLinear)
    .Attr<bool>("in_half", false)
    .Output("Out").TypeOf("Matrix").OfRank(LinearRank)
    .Inexact()
    .Shape(LinearShape)
    .Flops(LinearFlops);

SCULL_PURE_OP(_matmul, "Batched products of two activations.")
    .Input("X")
    .Input("Y")
    .Attr<bool>("transpose_y", false)
    .Attr<float>("alpha", 1)
    .Output("Out").OfRank(RankOfProduct)
    .Inexact()
    .Shape(MatmulShape)
    .Flops(MatmulFlops);

SCULL_PURE_OP(_lstm, "The recurrent half of one LSTM layer.")
    .Input("Gates").List()
    .Input("Matrix").List()
    .Input("InitH")
    .Input("InitC")
    .Attr<int>("hidden").GreaterThan(0)
    .Attr<int>("first_state").AtLeast(0)
    .Attr<int>("states")
    .Output("Out").OfRank(3)
    .Inexact()
    .Shape(LstmShape);
// clang-format on

}  // namespace scull::fused
