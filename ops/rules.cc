#include "ops/rules.h"

#include "framework/core/complex_types.h"

namespace scull {

void SameAsX(InferShapeContext& context) {
  const DenseTensor& x = context.InputTensor("X");
  context.SetOutputDim("Out", x.dims(), x.dtype());
}

DataType PromotedTypeOf(const ExecutionContext& context) {
  return PromotedType(context.InputTensor("X").dtype(), context.InputTensor("Y").dtype());
}

DDim BroadcastShape(const DDim& a, const DDim& b) {
  if (a.size() < b.size()) return BroadcastShape(b, a);
  DDim shape = a;
  for (int own = 0, axis = a.size() - b.size(); own < b.size(); ++own, ++axis) {
    SCULL_ENFORCE(a[axis] == b[own] || a[axis] == 1 || b[own] == 1, "sizes ", a[axis], " and ",
                  b[own], " of axis ", axis, " do not broadcast");
    if (a[axis] == 1) shape[axis] = b[own];
  }
  return shape;
}

void CheckBroadcastsTo(const ExecutionContext& context, const char* slot, const DDim& dims) {
  SCULL_ENFORCE(BroadcastShape(context.GetInputDim(slot), dims) == dims, slot, " is larger than ",
                dims);
}

DataType TypeOfEither(ValueType a, ValueType b) {
  return a.dtype == DataType::kUndefined ? b.dtype : a.dtype;
}

DataType PromotedOrUnknown(DataType x, DataType y) {
  // A real X is taken to meet a real Y: complex values come only from ops that declare them.
  const bool may_widen = x == DataType::kComplex64 && y == DataType::kUndefined;
  return x == DataType::kUndefined || may_widen ? DataType::kUndefined : PromotedType(x, y);
}

DataType ChooseByFlag(const TypeContext& context, const char* attr, DataType yes, DataType no) {
  const Attribute* flag = context.FixedAttr(attr);
  return !flag ? DataType::kUndefined : flag->As<bool>() ? yes : no;
}

int HigherRank(int a, int b) {
  return std::min(a, b) < 0 ? ValueType::kUnknownRank : std::max(a, b);
}

int RankOfProduct(const TypeContext& context) {
  const int x = context.Input("X").rank, y = context.Input("Y").rank;
  return std::min(x, y) < 2 ? ValueType::kUnknownRank : std::max(x, y);
}

}  // namespace scull
