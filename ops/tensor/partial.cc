// Ops on the same few columns of several matrices.

#include "framework/registry/op_builder.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

DDim ChosenColumns(const InferShapeContext& c) {
  CheckAlike(c.Inputs("X"));
  DDim dims = c.Inputs("X")[0].dims();
  SCULL_ENFORCE_EQ(dims.size(), 2, "rank of X");
  const int64_t start = c.Attr<int>("start_index"), length = c.Attr<int>("length");
  const int64_t rest = start < 0 ? -start : dims[1] - start;
  SCULL_ENFORCE(rest > 0 && rest <= dims[1] && length <= rest, "start_index ", start,
                " and length ", length, " do not fit ", dims[1], " columns");
  dims[1] = length < 0 ? rest : length;
  return dims;
}

void PartialConcatRule(InferShapeContext& c) {
  const DDim part = ChosenColumns(c);
  c.SetOutputDim("Out", {part[0], MultiplySizes(part[1], std::ssize(c.Inputs("X")))});
}

// clang-format off
void SomeColumns(OpBuilder& op) {
  op.Input("X").List()
      .Attr<int>("start_index", 0)
      .Attr<int>("length", -1).ForRule()
      .Output("Out").OfRank(2);
}
// clang-format on

}  // namespace

// clang-format off
SCULL_PURE_OP(partial_concat, "Joins `length` columns of each X, or all, from `start_index` on.")
    .With(SomeColumns)
    .Shape(PartialConcatRule)
    .Pir();

SCULL_PURE_OP(partial_sum, "Adds up `length` columns of each X, or all, from `start_index` on.")
    .With(SomeColumns)
    .Shape([](InferShapeContext& c) { c.SetOutputDim("Out", ChosenColumns(c)); })
    .Pir();
// clang-format on

}  // namespace scull
