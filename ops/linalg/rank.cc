// Ops that decide which singular values count as zero.

#include "ops/linalg/matrices.h"
#include "ops/rules.h"

namespace scull {
namespace {

// There is a rank for each pair of a matrix and a tolerance.
DDim RanksShape(const ExecutionContext& context, const char* matrices,
                std::initializer_list<const char*> tolerances) {
  const bool is_square = context.Attr<bool>("hermitian");
  DDim dims =
      (is_square ? SquareMatrices(context, matrices) : MatrixShape(context, matrices)).batch;
  for (const char* slot : tolerances) {
    if (context.HasInput(slot)) dims = BroadcastShape(dims, context.GetInputDim(slot));
  }
  return dims;
}

void MatrixRankRule(InferShapeContext& context) {
  context.SetOutputDim("Out", RanksShape(context, "X", {"TolTensor"}),
                       context.Attr<bool>("wide") ? DataType::kInt64 : DataType::kInt32);
}

DataType MatrixRankType(const TypeContext& context) {
  return ChooseByFlag(context, "wide", DataType::kInt64, DataType::kInt32);
}

void GiveWideRanks(OpDesc& op) { op.attrs["wide"] = true; }

void RankByTolerancesRule(InferShapeContext& context) {
  context.SetOutputDim("out", RanksShape(context, "x", {"atol", "rtol"}), DataType::kInt64);
}

void LeastSquaresRule(InferShapeContext& context) {
  const MatrixShape x(context, "X"), y(context, "Y");
  CheckSameTypes(context, "X", "Y");
  SCULL_ENFORCE_EQ(y.Each(y.rows), x.Each(x.rows), "batch and rows of Y");
  // Paddle drops the axes of a batch of one, from this result alone.
  context.SetOutputDim("Solution",
                       x.count() == 1 ? DDim{x.columns, y.columns} : x.Each(x.columns, y.columns));
  context.SetOutputDim("Residuals", {-1});
  context.SetOutputDim("Rank", x.batch, DataType::kInt32);
  context.SetOutputDim("SingularValues", x.Each(x.diagonal()));
}

}  // namespace

// clang-format off
SCULL_PURE_OP(matrix_rank, "How many singular values exceed a tolerance: int32, or int64 if wide.")
    .Input("X")
    .Input("TolTensor").Optional()
    .Attr<float>("tol", 0)
    .Attr<bool>("use_default_tol", true)
    .Attr<bool>("hermitian", false)
    .Attr<bool>("wide", false).ForRule()
    .Output("Out").OfType(MatrixRankType)
    .Stepwise()
    .Shape(MatrixRankRule)
    .Pir({.adjust = GiveWideRanks})
    .Pir({.name = "matrix_rank_tol", .adjust = GiveWideRanks});

SCULL_PURE_OP(matrix_rank_atol_rtol, "How many singular values exceed atol, and rtol of the largest.")
    .Input("x")
    .Input("atol")
    .Input("rtol").Optional()
    .Attr<bool>("hermitian", false)
    .Output("out").OfType(DataType::kInt64)
    .Stepwise()
    .Shape(RankByTolerancesRule)
    .Pir();

SCULL_PURE_OP(lstsq, "The shortest Solution that brings X times Solution nearest to Y.")
    .Input("X")
    .Input("Y")
    .Attr<float>("rcond", 0)
    .Attr<std::string>("driver", "gels").OneOf({"gels", "gelsy", "gelsd", "gelss"})
    .Attr<bool>("any_residuals", true)  // Paddle 3 gives them only where the driver proves full rank
    .Output("Solution")
    .Output("Residuals").Optional()
    .Output("Rank").OfType(DataType::kInt32).RankOf("X", -2)
    .Output("SingularValues").RankOf("X", -1)
    .Shape(LeastSquaresRule)
    .Pir({.operands = "X, Y, rcond", .adjust = [](OpDesc& op) { op.attrs["any_residuals"] = false; }});
// clang-format on

}  // namespace scull
