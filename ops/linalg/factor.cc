// Triangular factors, and the determinants that follow from them.

#include "ops/linalg/matrices.h"

namespace scull {
namespace {

void QrRule(InferShapeContext& context) {
  const MatrixShape x(context, "X");
  const auto mode = context.Attr<std::string_view>("mode");
  const int64_t inner = mode == "complete" ? x.rows : x.diagonal();
  context.SetOutputDim("Q", mode == "r" ? DDim{0} : x.Each(x.rows, inner));
  context.SetOutputDim("R", x.Each(inner, x.columns));
}

void LuRule(InferShapeContext& context) {
  const MatrixShape x(context, "X");
  const bool is_listed = x.batch.empty() && !context.Attr<bool>("scalar_info");
  context.SetOutputDim("Out", context.GetInputDim("X"));
  context.SetOutputDim("Pivots", x.Each(x.diagonal()), DataType::kInt32);
  context.SetOutputDim("Infos", is_listed ? DDim{1} : x.batch, DataType::kInt32);
}

void LuUnpackRule(InferShapeContext& context) {
  const MatrixShape x(context, "X");
  const bool pivots = context.Attr<bool>("unpack_pivots");
  const bool triangles = context.Attr<bool>("unpack_ludata");
  if (pivots) CheckPivots(context, "Pivots", x.Each(x.diagonal()));
  context.SetOutputDim("Pmat", pivots ? x.Each(x.rows, x.rows) : DDim{0});
  context.SetOutputDim("L", triangles ? x.Each(x.rows, x.diagonal()) : DDim{0});
  context.SetOutputDim("U", triangles ? x.Each(x.diagonal(), x.columns) : DDim{0});
}

void DeterminantRule(InferShapeContext& context) {
  context.SetOutputDim("Out", SquareMatrices(context, "Input").batch);
}

void StackedLogDeterminantRule(InferShapeContext& context) {
  DDim dims = SquareMatrices(context, "Input").batch;
  dims.insert(0, 2);
  context.SetOutputDim("Out", dims);
}

void LogDeterminantRule(InferShapeContext& context) {
  const DDim batch = SquareMatrices(context, "X").batch;
  context.SetOutputDim("Sign", batch);
  context.SetOutputDim("Log", batch, RealTypeFor(context));
}

}  // namespace

// clang-format off
SCULL_PURE_OP(cholesky, "The lower triangle L for which L times its transpose is X.")
    .Input("X")
    .Attr<bool>("upper", false)
    .Output("Out").RankOf("X")
    .Shape(SameSquares)
    .Pir();

SCULL_PURE_OP(qr, "Orthonormal columns Q and an upper triangle R whose product is X.")
    .Input("X")
    .Attr<std::string>("mode", "reduced").OneOf({"reduced", "complete", "r"})
    .Output("Q")
    .Output("R").RankOf("X")
    .Shape(QrRule)
    .Pir();

SCULL_PURE_OP(lu, "L and U in one matrix, the rows swapped in, and the first zero pivot, from 1.")
    .Input("X")
    .Only("pivots", true)
    .Attr<bool>("scalar_info", false).ForRule()  // Paddle 2 gives a lone matrix's as a list
    .Output("Out").RankOf("X")
    .Output("Pivots").OfType(DataType::kInt32).RankOf("X", -1)
    .Output("Infos").OfType(DataType::kInt32)
    .Shape(LuRule)
    .Pir({.renamed = "pivot=pivots", .adjust = [](OpDesc& op) { op.attrs["scalar_info"] = true; }});

SCULL_PURE_OP(lu_unpack, "From the results of lu, three matrices whose product is its input.")
    .Input("X")
    .Input("Pivots")
    .Attr<bool>("unpack_ludata", true).ForRule()
    .Attr<bool>("unpack_pivots", true).ForRule()
    .Output("Pmat")
    .Output("L")
    .Output("U")
    .Shape(LuUnpackRule)
    .Pir();

SCULL_PURE_OP(determinant, "The determinant of each matrix.")
    .Input("Input")
    .Output("Out").RankOf("Input", -2)
    .Shape(DeterminantRule)
    .Pir({.name = "det"});

SCULL_PURE_OP(slogdeterminant, "The signs of the determinants, then the logarithms of their sizes.")
    .Input("Input")
    .Output("Out").RankOf("Input", -1)
    .Shape(StackedLogDeterminantRule)
    .Pir({.name = "slogdet"});

SCULL_PURE_OP(slogdet_v2, "slogdeterminant, as two outputs.")
    .Input("X")
    .Output("Sign").RankOf("X", -2)
    .Output("Log").OfType(PartTypeOfX).RankOf("X", -2)
    .Shape(LogDeterminantRule)
    .Pir();
// clang-format on

}  // namespace scull
