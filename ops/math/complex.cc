// Building complex numbers, and taking them apart.

#include "ops/math/complex.h"

#include "ops/math/elementwise.h"

namespace scull {
namespace {

DataType ComplexTypeFor(const DenseTensor& parts) {
  const DataType dtype = ComplexTypeOf(parts.dtype());
  SCULL_ENFORCE(dtype != parts.dtype(),
                "the parts of a complex number are float32 or float64, not ", parts.dtype());
  return dtype;
}

void FromPartsRule(InferShapeContext& context) {
  context.SetOutputDim("Out", BinaryShapes(context).out, ComplexTypeFor(context.InputTensor("X")));
}

void AsRealRule(InferShapeContext& context) {
  const DenseTensor& x = context.InputTensor("X");
  DDim dims = x.dims();
  dims.push_back(2);
  context.SetOutputDim("Out", dims, PartTypeOf(x.dtype()));
}

void AsComplexRule(InferShapeContext& context) {
  const DenseTensor& x = context.InputTensor("X");
  SCULL_ENFORCE(x.rank() > 0 && x.dims().at(-1) == 2, "the last axis of X must have size 2");
  context.SetOutputDim("Out", x.dims().Slice(0, x.rank() - 1), ComplexTypeFor(x));
}

}  // namespace

DataType PartTypeOfX(const TypeContext& context) { return PartTypeOf(context.Input("X").dtype); }

DataType ComplexTypeOfX(const TypeContext& context) {
  const DataType dtype = ComplexTypeOf(context.Input("X").dtype);
  return IsComplex(dtype) ? dtype : DataType::kUndefined;
}

void RealValuedSlots(OpBuilder& op) {
  UnarySlots(op);
  op.OfType(PartTypeOfX).Shape([](InferShapeContext& context) {
    const DenseTensor& x = context.InputTensor("X");
    context.SetOutputDim("Out", x.dims(), PartTypeOf(x.dtype()));
  });
}

// clang-format off
SCULL_PURE_OP(complex, "X + iY.")
    .With(BinarySlots).OfType(ComplexTypeOfX)
    .Shape(FromPartsRule)
    .Pir();

SCULL_PURE_OP(real, "The real part.").With(RealValuedSlots).Pir();
SCULL_PURE_OP(imag, "The imaginary part.").With(RealValuedSlots).Pir();
SCULL_PURE_OP(conj, "The complex conjugate, which leaves a real X as it is.").With(UnarySlots).Pir();

SCULL_PURE_OP(angle, "The angle from the real axis. That of a real NaN is 0 in Paddle 2.")
    .With(RealValuedSlots).Stepwise()
    .Attr<bool>("keeps_nan", false)
    .Pir({.adjust = [](OpDesc& op) { op.attrs["keeps_nan"] = true; }});

SCULL_PURE_OP(as_real, "Lists the two parts of each element along a new last axis.")
    .Input("X")
    .Output("Out").OfType(PartTypeOfX).RankOf("X", 1)
    .Shape(AsRealRule)
    .Pir();

SCULL_PURE_OP(as_complex, "Makes a complex number of each pair along the last axis.")
    .Input("X")
    .Output("Out").OfType(ComplexTypeOfX).RankOf("X", -1)
    .Shape(AsComplexRule)
    .Pir();
// clang-format on

}  // namespace scull
