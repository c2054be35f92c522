// Ops that read or replace a regular part of a tensor.

#include "ops/tensor/slice.h"

#include <algorithm>

#include "ops/tensor/creation.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

bool Lists(const DDim& axes, int64_t axis) { return std::ranges::count(axes, axis) > 0; }

// Narrows one axis as Python's start:end:step does.
void Narrow(Walk& walk, int64_t axis, int64_t start, int64_t end, int64_t step) {
  SCULL_ENFORCE(step != 0, "the step along axis ", axis, " is 0");
  const int64_t size = walk.space[axis];
  const int64_t lowest = step > 0 ? 0 : -1;
  start = std::clamp(start < 0 ? start + size : start, lowest, lowest + size);
  end = std::clamp(end < 0 ? end + size : end, lowest, lowest + size);
  step = std::clamp(step, -size - 1, size + 1);
  const int64_t distance = std::max<int64_t>(step > 0 ? end - start : start - end, 0);
  walk.space[axis] = (distance + std::abs(step) - 1) / std::abs(step);
  walk.first += start * walk.strides[axis];
  walk.strides[axis] *= step;
}

// The part of Input that `axes`, `starts` and `ends` choose. `dropped` lists axes that were given
// one index, not a range.
Walk ChosenPart(const ExecutionContext& context, const DDim& dropped, const char* steps_attr) {
  Walk walk(context.GetInputDim("Input"));
  const DDim axes = DistinctAxes(walk.dims, context.Attr<Ints>("axes"));
  const auto list = [&](const char* attr) {
    const Ints values = context.Attr<Ints>(attr);
    SCULL_ENFORCE_EQ(values.size(), axes.size(), "length of '", attr, "'");
    return DDim(values);
  };
  const DDim starts = list("starts");
  DDim ends = list("ends");
  const bool has_steps = steps_attr && !context.Attr<Ints>(steps_attr).empty();
  const DDim steps = has_steps ? list(steps_attr) : DDim::Filled(axes.size(), 1);
  for (int i = 0; i < axes.size(); ++i) {
    const int64_t size = walk.dims[axes[i]];
    // An index i is written as i:i+1, even when it turns out to be -1.
    if (starts[i] == -1 && ends[i] == 0 && steps[i] > 0 && Lists(dropped, axes[i])) ends[i] = size;
    if (steps[i] < 0 && ends[i] == -1 && !context.Attr<bool>("python_ends")) ends[i] = -size - 1;
    Narrow(walk, axes[i], starts[i], ends[i], steps[i]);
  }
  walk.dims = DDim();
  for (int axis = 0; axis < walk.space.size(); ++axis) {
    if (!Lists(dropped, axis)) walk.dims.push_back(walk.space[axis]);
    SCULL_ENFORCE(!Lists(dropped, axis) || walk.space[axis] == 1, "the index along axis ", axis,
                  " chooses ", walk.space[axis], " elements, not one");
  }
  return walk;
}

DDim DroppedAxes(const ExecutionContext& context, const char* attr) {
  return DistinctAxes(context.GetInputDim("Input"), context.Attr<Ints>(attr));
}

void SetValueShape(InferShapeContext& context) {
  [[maybe_unused]] const SetValueSpec checked(context);
  context.SetOutputDim("Out", context.GetInputDim("Input"));
}

void UsePythonEnds(OpDesc& op) { op.attrs["python_ends"] = true; }

// Legacy programs end a backward slice with -1 to reach the first element. PIR follows Python.
void StepsBackwards(OpBuilder& op) { op.Attr<bool>("python_ends", false); }

// With all axes dropped, old programs keep one.
int SlicedRank(const TypeContext& context) {
  const int rank = context.Input("Input").rank, dropped = context.LengthOf("decrease_axis");
  return dropped >= 0 && rank > dropped ? rank - dropped : ValueType::kUnknownRank;
}

// clang-format off
void Slices(OpBuilder& op) {
  op.Input("Input")
    .Attr<IntList>("axes")
    .Attr<IntList>("starts", {}).OrInput("StartsTensor").OrInput("StartsTensorList")
    .Attr<IntList>("ends", {}).OrInput("EndsTensor").OrInput("EndsTensorList")
    .Attr<IntList>("decrease_axis", {})
    .Output("Out");
}
// clang-format on

}  // namespace

Walk SliceWalk(const ExecutionContext& context) {
  return ChosenPart(context, DroppedAxes(context, "decrease_axis"), nullptr);
}

Walk StridedSliceWalk(const ExecutionContext& context) {
  Walk walk = ChosenPart(context, DroppedAxes(context, "decrease_axis"), "strides");
  // Unlike slice, Paddle's strided_slice keeps one axis rather than give a 0-d tensor.
  if (walk.dims.empty() && !walk.space.empty()) walk.dims = {1};
  return walk;
}

Walk CropWalk(const ExecutionContext& context) {
  const DDim& x = context.GetInputDim("X");
  DDim sizes = context.HasInput("Y") ? context.GetInputDim("Y") : DDim(context.Attr<Ints>("shape"));
  DDim offsets = SizesFrom(context, "offsets");
  if (sizes.empty()) sizes = DDim::Filled(x.size(), -1);
  if (offsets.empty()) offsets = DDim::Filled(x.size(), 0);
  SCULL_ENFORCE_EQ(sizes.size(), x.size(), "length of 'shape'");
  SCULL_ENFORCE_EQ(offsets.size(), x.size(), "length of 'offsets'");
  Walk walk(x);
  for (int axis = 0; axis < x.size(); ++axis) {
    const int64_t left = x[axis] - offsets[axis];
    const int64_t size = sizes[axis] == -1 ? left : sizes[axis];
    SCULL_ENFORCE(size >= 0 && size <= left, "cannot take ", sizes[axis], " from ", offsets[axis],
                  " on in axis ", axis, " of size ", x[axis]);
    walk.dims[axis] = walk.space[axis] = size;
    walk.first += offsets[axis] * walk.strides[axis];
  }
  return walk;
}

DDim AssignedShape(DDim value, const DDim& target) {
  while (value.size() > target.size() && value[0] == 1) value.erase(0);
  bool fits = value.size() <= target.size();
  for (int back = 1; fits && back <= value.size(); ++back) {
    fits = value.at(-back) == 1 || value.at(-back) == target.at(-back);
  }
  SCULL_ENFORCE(fits, "cannot assign a value of shape ", value, " to a part of shape ", target);
  return value;
}

SetValueSpec::SetValueSpec(const ExecutionContext& context) {
  const DDim dropped = DroppedAxes(context, "decrease_axes");
  const Walk part = ChosenPart(context, dropped, "steps");
  const Ints new_axes = context.Attr<Ints>("none_axes");
  const auto add_axis = [&](int64_t size, int64_t stride) {
    space.push_back(size);
    strides.push_back(stride);
  };
  size_t added = 0;
  for (int axis = 0; axis < part.space.size(); ++axis) {
    for (; added < new_axes.size() && new_axes[added] <= axis; ++added) add_axis(1, 0);
    if (!Lists(dropped, axis)) add_axis(part.space[axis], part.strides[axis]);
  }
  for (; added < new_axes.size(); ++added) add_axis(1, 0);
  dims = space;
  first = part.first;

  const DataType dtype = context.InputTensor("Input").dtype();
  if (const auto* value = context.Input<DenseTensor>("ValueTensor")) {
    SCULL_ENFORCE_EQ(value->dtype(), dtype, "dtype of ValueTensor");
    value_dims = value->dims();
  } else {
    listed = ListedElements(context, dtype);
    value_dims = SizesFrom(context, "shape");
    SCULL_ENFORCE_EQ(listed.size() / SizeOf(dtype), value_dims.Product(), "number of values");
  }
  if (space.Product() > 0) value_dims = AssignedShape(value_dims, space);
}

// clang-format off
SCULL_PURE_OP(slice, "Input[starts:ends] along `axes`, without the axes in decrease_axis.")
    .With(Slices).OfRank(SlicedRank)
    .Shape(ShapeOfWalk<SliceWalk>)
    .Pir({.operands = "Input, starts, ends"});

SCULL_PURE_OP(strided_slice, "Input[starts:ends:strides] along `axes`.")
    .With(Slices)
    .Attr<IntList>("strides", {}).OrInput("StridesTensor").OrInput("StridesTensorList")
    .With(StepsBackwards)
    .Shape(ShapeOfWalk<StridedSliceWalk>)
    .Pir({.operands = "Input, starts, ends, strides", .adjust = UsePythonEnds});

SCULL_PURE_OP(crop_tensor, "The box of `shape`, or of Y's shape, at `offsets` in X.")
    .Input("X")
    .Input("Y").Optional().ShapeOnly()
    .Attr<IntList>("shape", {}).OrInput("ShapeTensor").OrInput("Shape")
    .Attr<IntList>("offsets", {}).OrInput("OffsetsTensor").OrInput("Offsets")
    .Output("Out")
    .Shape(ShapeOfWalk<CropWalk>)
    .Also("crop")
    .Pir({.name = "crop", .operands = "X, shape, offsets"});

SCULL_PURE_OP(set_value, "Input after Input[starts:ends:steps] = value along `axes`.")
    .Input("Input")
    .Input("ValueTensor").Optional()
    .Attr<LongList>("axes")
    .Attr<LongList>("starts", {}).OrInput("StartsTensorList")
    .Attr<LongList>("ends", {}).OrInput("EndsTensorList")
    .Attr<LongList>("steps", {}).OrInput("StepsTensorList")
    .With(StepsBackwards)
    .Attr<LongList>("decrease_axes", {})
    .Attr<LongList>("none_axes", {})
    .Attr<LongList>("shape", {})
    .With(ListsElements)
    .Output("Out").RankOf("Input")
    .Shape(SetValueShape)
    .AmendsInput()
    .Pir({.operands = "Input, starts, ends, steps", .adjust = UsePythonEnds})
    .Pir({.name = "set_value_with_tensor", .operands = "Input, ValueTensor, starts, ends, steps",
          .adjust = UsePythonEnds});
// clang-format on

}  // namespace scull
