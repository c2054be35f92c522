// Linear algebra beyond the matrix product.

#include <algorithm>

#include "framework/registry/op_builder.h"
#include "ops/math/matmul.h"
#include "ops/rules.h"

namespace scull {
namespace {

const DDim& SquareMatrices(const ExecutionContext& context, const char* slot) {
  const DDim& dims = context.GetInputDim(slot);
  SCULL_ENFORCE_GE(dims.size(), 2, "rank of ", slot);
  SCULL_ENFORCE_EQ(dims.at(-1), dims.at(-2), "columns of a square matrix");
  return dims;
}

void InverseRule(InferShapeContext& context) {
  context.SetOutputDim("Output", SquareMatrices(context, "Input"));
}

void DeterminantRule(InferShapeContext& context) {
  const DDim& dims = SquareMatrices(context, "Input");
  context.SetOutputDim("Out", dims.Slice(0, dims.size() - 2));
}

void LogDeterminantRule(InferShapeContext& context) {
  DDim dims = SquareMatrices(context, "Input");
  dims.insert(0, 2);
  context.SetOutputDim("Out", dims.Slice(0, dims.size() - 2));
}

void SameSquares(InferShapeContext& context) {
  context.SetOutputDim("Out", SquareMatrices(context, "X"));
}

// A solution has the shape of the product of X and Y.
void SystemRule(InferShapeContext& context) {
  const MatmulSpec product(SquareMatrices(context, "X"), context.GetInputDim("Y"), false, false);
  context.SetOutputDim("Out", product.out);
}

// Here Y may also be one vector for each matrix.
void SolveRule(InferShapeContext& context) {
  const DDim& x = SquareMatrices(context, "X");
  if (context.GetInputDim("Y") != x.Slice(0, x.size() - 1)) return SystemRule(context);
  context.SetOutputDim("Out", context.GetInputDim("Y"));
}

void SpectralNormRule(InferShapeContext& context) {
  DDim dims = context.GetInputDim("Weight");
  context.SetOutputDim("Out", dims);
  const int axis = dims.Axis(context.Attr<int>("dim"));
  SCULL_ENFORCE_EQ(context.InputTensor("U").numel(), dims[axis], "size of U");
  dims.erase(axis);
  SCULL_ENFORCE_EQ(context.InputTensor("V").numel(), dims.Product(), "size of V");
  constexpr int kMostPasses = 1000;  // one is usual, and a file must not be able to hang its host
  SCULL_ENFORCE_LE(context.Attr<int>("power_iters"), kMostPasses, "power_iters");
}

// Paddle 1.8 had other names. A later Paddle that saved the op again has added today's, and uses
// them.
void UpgradeTrace(OpDesc& op) {
  if (!op.attrs.contains("axis1")) op.RenameAttr("dim1", "axis1");
  if (!op.attrs.contains("axis2")) op.RenameAttr("dim2", "axis2");
}

void TraceRule(InferShapeContext& context) {
  DDim dims = context.GetInputDim("Input");
  const int first = dims.Axis(context.Attr<int>("axis1"));
  const int second = dims.Axis(context.Attr<int>("axis2"));
  SCULL_ENFORCE_NE(second, first, "axis2");
  dims.erase(std::max(first, second));
  dims.erase(std::min(first, second));
  context.SetOutputDim("Out", dims);
}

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
SCULL_PURE_OP(inverse, "The inverse of each matrix. A singular one is an error.")
    .Input("Input")
    .Output("Output")
    .Shape(InverseRule)
    .Pir();

SCULL_PURE_OP(determinant, "The determinant of each matrix.")
    .Input("Input")
    .Output("Out")
    .Shape(DeterminantRule)
    .Pir({.name = "det"});

SCULL_PURE_OP(slogdeterminant, "The signs of the determinants, then the logarithms of their sizes.")
    .Input("Input")
    .Output("Out")
    .Shape(LogDeterminantRule)
    .Pir({.name = "slogdet"});

SCULL_PURE_OP(matrix_power, "The product of n copies of each matrix, or of -n of its inverse.")
    .Input("X")
    .Attr<int>("n")
    .Output("Out")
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
    .Output("Out")
    .Shape(SystemRule)
    .Pir();

SCULL_PURE_OP(cholesky, "The lower triangle L for which L times its transpose is X.")
    .Input("X")
    .Attr<bool>("upper", false)
    .Output("Out")
    .Shape(SameSquares)
    .Pir();

SCULL_PURE_OP(spectral_norm, "Weight over its largest singular value, found starting from U and V.")
    .Input("Weight")
    .Input("U")
    .Input("V")
    .Attr<int>("dim", 0)
    .Attr<int>("power_iters", 1).AtLeast(0)
    .Attr<float>("eps", 1e-12F)
    .Output("Out")
    .Shape(SpectralNormRule)
    .Pir();

SCULL_PURE_OP(trace, "The sum along a diagonal.")
    .Input("Input")
    .Attr<int>("offset", 0)
    .Attr<int>("axis1", 0)
    .Attr<int>("axis2", 1)
    .Output("Out")
    .Shape(TraceRule)
    .Upgrade(UpgradeTrace)
    .Pir();

SCULL_PURE_OP(cross, "The cross product along an axis; 9 means the first whose size is 3.")
    .Input("X")
    .Input("Y")
    .Attr<int>("dim", DDim::kMaxRank)
    .Output("Out")
    .Shape(CrossRule)
    .Pir({.renamed = "axis=dim"});

SCULL_PURE_OP(cos_sim, "The cosine of the angle between each row of X and that of Y.")
    .Input("X")
    .Input("Y")
    .Output("Out")
    .ForTraining("XNorm")
    .ForTraining("YNorm")
    .Shape(CosineRule);
// clang-format on

}  // namespace scull
