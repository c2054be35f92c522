// Square systems of equations.

#include "ops/linalg/matrices.h"
#include "ops/math/matmul.h"
#include "ops/rules.h"

namespace scull {
namespace {

void InverseRule(InferShapeContext& context) {
  SquareMatrices(context, "Input");
  context.SetOutputDim("Output", context.GetInputDim("Input"));
}

// A solution has the shape of the product of the two.
void SetSolution(InferShapeContext& context, const char* matrices, const char* right_sides) {
  SquareMatrices(context, matrices);
  CheckSameTypes(context, matrices, right_sides);
  const MatmulSpec product(context.GetInputDim(matrices), context.GetInputDim(right_sides), false,
                           false);
  context.SetOutputDim("Out", product.out);
}

void TriangularSolveRule(InferShapeContext& context) { SetSolution(context, "X", "Y"); }
void CholeskySolveRule(InferShapeContext& context) { SetSolution(context, "Y", "X"); }

// Here Y may also be one vector for each matrix.
void SolveRule(InferShapeContext& context) {
  const MatrixShape x = SquareMatrices(context, "X");
  if (context.GetInputDim("Y") != x.Each(x.rows)) return SetSolution(context, "X", "Y");
  CheckSameTypes(context, "X", "Y");
  context.SetOutputDim("Out", context.GetInputDim("Y"));
}

void LuSolveRule(InferShapeContext& context) {
  const MatrixShape lu = SquareMatrices(context, "LU");
  CheckPivots(context, "Pivots", lu.Each(lu.rows));
  SetSolution(context, "LU", "B");
}

}  // namespace

// clang-format off
SCULL_PURE_OP(inverse, "The inverse of each matrix. A singular one is an error.")
    .Input("Input")
    .Output("Output").RankOf("Input")
    .Shape(InverseRule)
    .Pir();

SCULL_PURE_OP(matrix_power, "The product of n copies of each matrix, or of -n of its inverse.")
    .Input("X")
    .Attr<int>("n")
    .Output("Out").RankOf("X")
    .Shape(SameSquares)
    .Pir();

SCULL_PURE_OP(solve, "The Out for which X times Out is Y. A singular X is an error.")
    .Input("X")
    .Input("Y")
    .Output("Out")
    .Shape(SolveRule)
    .Pir();

SCULL_PURE_OP(triangular_solve, "solve, reading one triangle of X.")
    .Input("X")
    .Input("Y")
    .Attr<bool>("upper", true)
    .Attr<bool>("transpose", false)
    .Attr<bool>("unitriangular", false)
    .Output("Out").OfRank(RankOfProduct)
    .Shape(TriangularSolveRule)
    .Pir();

SCULL_PURE_OP(cholesky_solve, "The Out for which A times Out is X, where Y is cholesky of A.")
    .Input("X")
    .Input("Y")
    .Attr<bool>("upper", false)
    .Output("Out").OfRank(RankOfProduct)
    .Shape(CholeskySolveRule)
    .Pir();

SCULL_PURE_OP(lu_solve, "The Out for which A, or its transpose, times Out is B, given lu of A.")
    .Input("B")
    .Input("LU")
    .Input("Pivots")
    .Attr<std::string>("trans", "N").OneOf({"N", "T", "C"})
    .Output("Out")
    .Shape(LuSolveRule)
    .Pir();
// clang-format on

}  // namespace scull
