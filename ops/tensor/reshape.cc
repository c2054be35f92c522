// Ops that give a tensor's elements another shape without moving them.

#include <algorithm>

#include "ops/rules.h"
#include "ops/tensor/walk.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

int64_t ProductOfPositive(DDim dims) {
  for (int64_t& size : dims) size = std::max<int64_t>(size, 1);
  return dims.Product();
}

void ReshapeShape(InferShapeContext& context) {
  const DDim wanted(context.Attr<Ints>("shape"));
  context.SetOutputDim("Out", Reshaped(context.GetInputDim("X"), wanted));
}

void SqueezeShape(InferShapeContext& context) {
  const DDim& x = context.GetInputDim("X");
  const Ints axes = context.Attr<Ints>("axes");
  DDim is_chosen = DDim::Filled(std::max(x.size(), 1), axes.empty() ? 1 : 0);
  for (const int64_t axis : axes) is_chosen[is_chosen.Axis(axis)] = 1;
  DDim dims;
  for (int axis = 0; axis < x.size(); ++axis) {
    if (is_chosen[axis] == 0 || x[axis] != 1) dims.push_back(x[axis]);
  }
  context.SetOutputDim("Out", dims);
}

void UnsqueezeShape(InferShapeContext& context) {
  DDim dims = context.GetInputDim("X");
  for (const int64_t axis : context.Attr<Ints>("axes")) {
    dims.insert(DDim::Filled(dims.size() + 1, 1).Axis(axis), 1);
  }
  context.SetOutputDim("Out", dims);
}

void FlattenToMatrixShape(InferShapeContext& context) {
  const DDim& x = context.GetInputDim("X");
  const int axis = context.Attr<int>("axis");
  context.SetOutputDim("Out", {x.Product(0, axis), x.Product(axis, x.size())});
}

void FlattenRangeShape(InferShapeContext& context) {
  DDim dims = context.GetInputDim("X");
  if (dims.empty()) return context.SetOutputDim("Out", {1});
  const int start = dims.Axis(context.Attr<int>("start_axis"));
  const int stop = dims.Axis(context.Attr<int>("stop_axis"));
  SCULL_ENFORCE_GE(stop, start, "stop_axis");
  dims[start] = dims.Product(start, stop + 1);
  for (int axis = stop; axis > start; --axis) dims.erase(axis);
  context.SetOutputDim("Out", dims);
}

int UnsqueezedRank(const TypeContext& context) {
  const int rank = context.Input("X").rank, added = context.LengthOf("axes");
  return std::min(rank, added) < 0 ? ValueType::kUnknownRank : rank + added;
}

int FlattenedRank(const TypeContext& context) {
  const int rank = context.Input("X").rank;
  const Attribute *start = context.FixedAttr("start_axis"), *stop = context.FixedAttr("stop_axis");
  if (rank < 1 || !start || !stop) return ValueType::kUnknownRank;
  const auto axis = [&](const Attribute* given) { return (given->As<int>() % rank + rank) % rank; };
  return rank - (axis(stop) - axis(start));
}

}  // namespace

DDim Reshaped(const DDim& x, const DDim& wanted) {
  const int64_t count = x.Product();
  SCULL_ENFORCE_LE(std::ranges::count(wanted, -1), 1, "number of -1s in 'shape'");
  DDim dims = wanted;
  for (int axis = 0; axis < dims.size(); ++axis) {
    SCULL_ENFORCE_GE(dims[axis], -1, "a size in 'shape'");
    if (dims[axis] == 0 && axis < x.size()) dims[axis] = x[axis];
  }
  if (int64_t* unknown = std::ranges::find(dims, -1); unknown != dims.end()) {
    const bool has_zero = std::ranges::count(dims, 0) > 0;
    *unknown = (has_zero ? ProductOfPositive(x) : count) / ProductOfPositive(dims);
  } else if (count == 0 && dims.Product() != 0) {
    dims = wanted;  // a computed 0 is a size, not a request to copy one
  }
  SCULL_ENFORCE(dims.Product() == count, "cannot reshape ", count, " elements to ", wanted);
  return dims;
}

// clang-format off
SCULL_PURE_OP(assign, "X under another name.")
    .Input("X")
    .Output("Out").RankOf("X")
    .Shape(SameAsX)
    .Also("share_data")
    .Also("memcpy")
    .Also("rnn_memory_helper")
    .Pir()
    .Pir({.name = "assign_out", .operands = "X, _"})
    .Pir({.name = "share_data"})
    .Pir({.name = "memcpy"})
    .Pir({.name = "memcpy_d2h"})
    .Pir({.name = "memcpy_h2d"});

SCULL_PURE_OP(reshape2, "X in another shape, where 0 keeps a size and -1 takes what is left.")
    .Input("X")
    .Attr<IntList>("shape", {}).OrInput("ShapeTensor").OrInput("Shape").ForRule()
    .Output("Out").RankOf("shape")
    .ForTraining("XShape")
    .Shape(ReshapeShape)
    .Also("reshape")
    .Pir({.name = "reshape", .operands = "X, shape"})
    .Pir({.name = "legacy_reshape", .operands = "X, shape"});

SCULL_PURE_OP(squeeze2, "X without those of `axes` that have size 1. No axes means all.")
    .Input("X")
    .Attr<IntList>("axes", {}).ForRule()
    .Output("Out")
    .ForTraining("XShape")
    .Shape(SqueezeShape)
    .Also("squeeze")
    .Pir({.name = "squeeze", .operands = "X, axes"});

SCULL_PURE_OP(unsqueeze2, "X with an axis of size 1 inserted at each of `axes` in turn.")
    .Input("X")
    .Attr<IntList>("axes", {}).OrInput("AxesTensorList").OrInput("AxesTensor").ForRule()
    .Output("Out").OfRank(UnsqueezedRank)
    .ForTraining("XShape")
    .Shape(UnsqueezeShape)
    .Also("unsqueeze")
    .Pir({.name = "unsqueeze", .operands = "X, axes"});

SCULL_PURE_OP(flatten2, "X as a matrix whose rows are the axes before `axis`.")
    .Input("X")
    .Attr<int>("axis", 1).ForRule()
    .Output("Out").OfRank(2)
    .ForTraining("XShape")
    .Shape(FlattenToMatrixShape)
    .Also("flatten");

SCULL_PURE_OP(flatten_contiguous_range, "X with the axes from start_axis to stop_axis joined.")
    .Input("X")
    .Attr<int>("start_axis", 1).ForRule()
    .Attr<int>("stop_axis", 1).ForRule()
    .Output("Out").OfRank(FlattenedRank)
    .ForTraining("XShape")
    .Shape(FlattenRangeShape)
    .Pir({.name = "flatten"});
// clang-format on

}  // namespace scull
