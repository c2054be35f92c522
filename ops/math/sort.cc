// Ops that order elements. NaN counts as the largest number, and equal elements keep their order.

#include "ops/rules.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

// A 0-d tensor is sorted as a vector of one.
void SetSorted(InferShapeContext& context, int64_t kept, bool keeps_axis) {
  const DDim& x = context.GetInputDim("X");
  DDim dims = x.empty() ? DDim{1} : x;
  const int axis = dims.Axis(context.Attr<int>("axis"));
  if (kept >= 0) {
    SCULL_ENFORCE(kept <= dims[axis], "cannot take ", kept, " of ", dims[axis], " elements");
    dims[axis] = kept;
  }
  if (!keeps_axis || (x.empty() && kept != 0)) dims.erase(axis);
  context.SetOutputDim("Out", dims);
  context.SetOutputDim("Indices", dims, DataType::kInt64);
}

void ArgsortShape(InferShapeContext& context) { SetSorted(context, -1, true); }
void TopKShape(InferShapeContext& context) { SetSorted(context, context.Attr<int>("k"), true); }
void ModeShape(InferShapeContext& context) { SetSorted(context, 1, context.Attr<bool>("keepdim")); }

void KthValueShape(InferShapeContext& context) {
  TopKShape(context);  // checks k
  ModeShape(context);
}

void MedianShape(InferShapeContext& context) {
  const DenseTensor& x = context.InputTensor("X");
  const Ints axis = context.Attr<Ints>("axis");
  const bool keeps_axes = context.Attr<bool>("keepdim");
  SCULL_ENFORCE_LE(axis.size(), 1, "length of 'axis'");
  SCULL_ENFORCE(x.numel() > 0, "an empty tensor has no median");
  DDim dims = DDim::Filled(keeps_axes ? x.rank() : 0, 1);
  if (!axis.empty() && x.rank() > 0) {
    dims = x.dims();
    dims[dims.Axis(axis[0])] = 1;
    if (!keeps_axes) dims.erase(axis[0]);
  }
  context.SetOutputDim("Out", dims);
  context.SetOutputDim("Indices", dims, DataType::kInt64);
}

void UniqueShape(InferShapeContext& context) {
  const DenseTensor& x = context.InputTensor("X");
  const Ints axis = context.Attr<Ints>("axis");
  SCULL_ENFORCE_LE(axis.size(), 1, "length of 'axis'");
  DDim dims = axis.empty() ? DDim{x.numel()} : x.dims();
  const int64_t count = std::exchange(dims[axis.empty() ? 0 : dims.Axis(axis[0])], -1);
  const auto dtype = context.Attr<DataType>("dtype");
  const auto length = [&](const char* attr, int64_t size) {
    return DDim{context.Attr<bool>(attr) ? size : 0};
  };
  context.SetOutputDim("Out", dims);
  context.SetOutputDim("Indices", length("return_index", -1), dtype);
  context.SetOutputDim("Index", length("return_inverse", count), dtype);
  context.SetOutputDim("Counts", length("return_counts", -1), dtype);
  context.SetOutputLoD("Out", {});
}

void UpgradeUnique(OpDesc& op) {
  if (op.type == "unique_consecutive") op.attrs["consecutive"] = true;
  if (op.type == "unique_with_counts") {
    MoveSlot(op.outputs, "Count", "Counts");
    op.attrs["return_counts"] = true;
  }
  // The first version had no choices, and always gave Index.
  const auto is_set = [&](const char* attr) {
    return op.attrs.contains(attr) && op.Attr<bool>(attr);
  };
  if (!is_set("is_sorted") && !is_set("consecutive")) op.attrs["return_inverse"] = true;
}

void SearchSortedShape(InferShapeContext& context) {
  const DenseTensor& sorted = context.InputTensor("SortedSequence");
  const DDim& values = context.GetInputDim("Values");
  const int leading = sorted.dims().Axis(-1);
  SCULL_ENFORCE(leading == 0 || (values.size() == sorted.rank() &&
                                 values.Slice(0, leading) == sorted.dims().Slice(0, leading)),
                "SortedSequence must be a vector, or differ from Values only in its last axis");
  const bool is_narrow = context.Attr<bool>("out_int32");
  context.SetOutputDim("Out", values, is_narrow ? DataType::kInt32 : DataType::kInt64);
}

void GivesValuesAndIndices(OpBuilder& op) {
  op.Input("X").Output("Out").Output("Indices").OfType(DataType::kInt64);
}

DataType PositionType(const TypeContext& context) {
  return ChooseByFlag(context, "out_int32", DataType::kInt32, DataType::kInt64);
}

}  // namespace

// clang-format off
SCULL_PURE_OP(argsort, "X sorted along `axis`, and where each element was.")
    .With(GivesValuesAndIndices)
    .Attr<int>("axis", -1)
    .Attr<bool>("descending", false)
    .Attr<bool>("stable", false).ForRule()
    .Shape(ArgsortShape)
    .Pir();

SCULL_PURE_OP(top_k_v2, "The k largest or smallest elements along `axis`, in order.")
    .With(GivesValuesAndIndices)
    .Attr<int>("axis", -1)
    .Attr<bool>("largest", true)
    .Attr<int>("k", 1).OrInput("K").AtLeast(0).ForRule()
    .Attr<bool>("sorted", true).ForRule()
    .Shape(TopKShape)
    .Also("top_k")
    .Pir({.name = "topk", .operands = "X, k"});

SCULL_PURE_OP(kthvalue, "The k-th smallest element along `axis`.")
    .With(GivesValuesAndIndices)
    .Attr<int>("axis", -1)
    .Attr<int>("k", 1).GreaterThan(0)
    .Attr<bool>("keepdim", false).ForRule()
    .Shape(KthValueShape)
    .Pir();

SCULL_PURE_OP(mode, "The most frequent element along `axis`, the smallest of them if there is a tie.")
    .With(GivesValuesAndIndices)
    .Attr<int>("axis", -1)
    .Attr<bool>("keepdim", false).ForRule()
    .Shape(ModeShape)
    .Pir();

SCULL_PURE_OP(median, "The middle element along `axis`, or of all; of two, their mean or the lower.")
    .With(GivesValuesAndIndices)
    .Attr<IntList>("axis", {})
    .Attr<std::string>("mode", "avg").OneOf({"avg", "min"})
    .Attr<bool>("keepdim", false).ForRule()
    .Shape(MedianShape)
    .Pir();

SCULL_PURE_OP(unique, "The different elements of X, or its different slices along `axis`.")
    .Input("X")
    .Attr<IntList>("axis", {})
    .Attr<bool>("is_sorted", false)
    .Attr<bool>("consecutive", false)
    .Attr<bool>("return_index", false).ForRule()
    .Attr<bool>("return_inverse", false).ForRule()
    .Attr<bool>("return_counts", false).ForRule()
    .Attr<DataType>("dtype", DataType::kInt64).OneOf({DataType::kInt32, DataType::kInt64}).ForRule()
    .Output("Out")
    .Output("Indices").Optional().TypeOf("dtype").OfRank(1)
    .Output("Index").Optional().TypeOf("dtype").OfRank(1)
    .Output("Counts").Optional().TypeOf("dtype").OfRank(1)
    .Shape(UniqueShape).Stepwise()
    .Also("unique_consecutive")
    .Also("unique_with_counts")
    .Upgrade(UpgradeUnique)
    .Pir()
    .Pir({.name = "unique_consecutive", .results = "Out, Index, Counts",
          .adjust = [](OpDesc& op) { op.attrs["consecutive"] = true; }});

SCULL_PURE_OP(searchsorted, "Where each of Values would go in its row of SortedSequence.")
    .Input("SortedSequence")
    .Input("Values")
    .Attr<bool>("right", false)
    .Attr<bool>("out_int32", false).ForRule()
    .Output("Out").OfType(PositionType).RankOf("Values")
    .Shape(SearchSortedShape).Stepwise()
    .Pir();
// clang-format on

}  // namespace scull
