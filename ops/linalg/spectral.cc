// Singular values and eigenvalues.

#include "ops/linalg/matrices.h"

namespace scull {
namespace {

void SvdRule(InferShapeContext& context) {
  const MatrixShape x(context, "X");
  const bool is_full = context.Attr<bool>("full_matrices");
  context.SetOutputDim("U", x.Each(x.rows, is_full ? x.rows : x.diagonal()));
  context.SetOutputDim("S", x.Each(x.diagonal()), RealTypeFor(context));
  context.SetOutputDim("VH", x.Each(is_full ? x.columns : x.diagonal(), x.columns));
}

void SingularValuesRule(InferShapeContext& context) {
  const MatrixShape x(context, "X");
  const bool is_joined = x.batch.size() > 1 && context.InputTensor("X").numel() > 0;
  context.SetOutputDim("S", is_joined ? DDim{x.count(), x.diagonal()} : x.Each(x.diagonal()),
                       RealTypeFor(context));
}

void HermitianValuesRule(InferShapeContext& context) {
  const MatrixShape x = SquareMatrices(context, "X");
  context.SetOutputDim("Eigenvalues", x.Each(x.rows), RealTypeFor(context));
}

void HermitianRule(InferShapeContext& context) {
  HermitianValuesRule(context);
  context.SetOutputDim("Eigenvectors", context.GetInputDim("X"));
}

void EigenvaluesRule(InferShapeContext& context) {
  const MatrixShape x = SquareMatrices(context, "X");
  context.SetOutputDim("Out", x.Each(x.rows), ComplexTypeOf(context.InputTensor("X").dtype()));
}

void EigensystemRule(InferShapeContext& context) {
  const MatrixShape x = SquareMatrices(context, "X");
  const DataType dtype = ComplexTypeOf(context.InputTensor("X").dtype());
  context.SetOutputDim("Eigenvalues", x.Each(x.rows), dtype);
  context.SetOutputDim("Eigenvectors", x.Each(x.rows, x.rows), dtype);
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

}  // namespace

// clang-format off
SCULL_PURE_OP(svd, "X as U * diag(S) * VH, with S falling. NaN or infinity is an error.")
    .Input("X")
    .Attr<bool>("full_matrices", false)
    .Output("U").RankOf("X")
    .Output("S").OfType(PartTypeOfX).RankOf("X", -1)
    .Output("VH").RankOf("X")
    .Shape(SvdRule)
    .Pir();

SCULL_PURE_OP(svdvals, "The S of svd. As in Paddle, several batch axes become one.")
    .Input("X")
    .Output("S").OfType(PartTypeOfX)
    .Shape(SingularValuesRule)
    .Pir();

SCULL_PURE_OP(eigh, "The rising eigenvalues, and eigenvectors, from a triangle of a Hermitian X.")
    .Input("X")
    .Attr<std::string>("UPLO", "L").OneOf({"L", "U"})
    .Output("Eigenvalues").OfType(PartTypeOfX).RankOf("X", -1)
    .Output("Eigenvectors").RankOf("X")
    .Shape(HermitianRule)
    .Pir();

SCULL_PURE_OP(eigvalsh, "The eigenvalues of eigh.")
    .Input("X")
    .Attr<std::string>("UPLO", "L").OneOf({"L", "U"})
    .Output("Eigenvalues").OfType(PartTypeOfX).RankOf("X", -1)
    .ForTraining("Eigenvectors")
    .Shape(HermitianValuesRule)
    .Pir({.renamed = "uplo=UPLO"});

SCULL_PURE_OP(eig, "Eigenvalues, in no set order, and eigenvectors. NaN or infinity is an error.")
    .Input("X")
    .Output("Eigenvalues").OfType(ComplexTypeOfX).RankOf("X", -1)
    .Output("Eigenvectors").OfType(ComplexTypeOfX).RankOf("X")
    .Shape(EigensystemRule)
    .Pir();

SCULL_PURE_OP(eigvals, "The eigenvalues of eig.")
    .Input("X")
    .Output("Out").OfType(ComplexTypeOfX).RankOf("X", -1)
    .Shape(EigenvaluesRule)
    .Pir();

SCULL_PURE_OP(spectral_norm, "Weight over its largest singular value, found starting from U and V.")
    .Input("Weight")
    .Input("U")
    .Input("V")
    .Attr<int>("dim", 0)
    .Attr<int>("power_iters", 1).AtLeast(0)
    .Attr<float>("eps", 1e-12F)
    .Output("Out").RankOf("Weight")
    .Shape(SpectralNormRule)
    .Pir();
// clang-format on

}  // namespace scull
