// Ops that continue a tensor beyond its ends: padding, tiling and rolling.

#include "ops/tensor/pad.h"

#include "ops/tensor/creation.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

void PadAxis(PadSpec& spec, int axis, int64_t before, int64_t after) {
  const int64_t size = spec.input[axis];
  const int64_t widest = std::max(before, after);
  SCULL_ENFORCE(before + size + after >= 0, "cannot pad size ", size, " by ", before, " and ",
                after);
  SCULL_ENFORCE(spec.border != Border::kReflect || widest <= 0 || widest < size, "cannot reflect ",
                widest, " elements of an axis of size ", size);
  SCULL_ENFORCE(spec.border == Border::kConstant || size > 0 || before + after == 0,
                "only a constant can pad an empty axis");
  spec.before[axis] = before;
  spec.output[axis] = before + size + after;
}

void SetConstant(PadSpec& spec, const ExecutionContext& context, const char* attr) {
  StoreElement(context.Attr<Scalar>(attr), context.InputTensor("X").dtype(), spec.value);
}

void PlanPad(PadSpec& spec, const ExecutionContext& context) {
  spec.border = Border::kConstant;
  SetConstant(spec, context, "pad_value");
  const Ints paddings = ListOf(context, "paddings", 2 * spec.input.size());
  for (int axis = 0; axis < spec.input.size(); ++axis) {
    PadAxis(spec, axis, paddings[2 * size_t(axis)], paddings[2 * axis + 1]);
  }
}

// pad2d lists the height first, and pad3d the width.
void PlanImagePad(PadSpec& spec, const ExecutionContext& context, int spatial) {
  const auto mode = context.Attr<std::string_view>("mode");
  spec.border = mode == "constant"   ? Border::kConstant
                : mode == "reflect"  ? Border::kReflect
                : mode == "circular" ? Border::kCircular
                                     : Border::kReplicate;
  SetConstant(spec, context, spatial == 2 ? "pad_value" : "value");
  SCULL_ENFORCE_EQ(spec.input.size(), spatial + 2, "rank of X");
  const Ints paddings = ListOf(context, "paddings", 2 * spatial);
  const int first = context.Attr<std::string_view>("data_format").ends_with('C') ? 1 : 2;
  for (int i = 0; i < spatial; ++i) {
    PadAxis(spec, first + (spatial == 2 ? i : 2 - i), paddings[2 * size_t(i)], paddings[2 * i + 1]);
  }
}

void PlanTile(PadSpec& spec, DDim repeats) {
  while (repeats.size() < spec.input.size()) repeats.insert(0, 1);
  while (spec.input.size() < repeats.size()) spec.input.insert(0, 1);
  spec.before = DDim::Filled(repeats.size(), 0);
  spec.output = repeats;
  for (int axis = 0; axis < repeats.size(); ++axis) {
    spec.output[axis] = MultiplySizes(spec.input[axis], repeats[axis]);
  }
}

void PlanTileAs(PadSpec& spec, const DDim& target) {
  SCULL_ENFORCE_EQ(target.size(), spec.input.size(), "rank of target_tensor");
  for (int axis = 0; axis < target.size(); ++axis) {
    SCULL_ENFORCE(spec.input[axis] > 0 && target[axis] % spec.input[axis] == 0, "size ",
                  target[axis], " is not a multiple of ", spec.input[axis]);
  }
  spec.output = target;
}

void PlanRoll(PadSpec& spec, const ExecutionContext& context) {
  const Ints axes = context.Attr<Ints>("axis");
  const Ints shifts = context.Attr<Ints>("shifts");
  SCULL_ENFORCE_EQ(shifts.size(), std::max<size_t>(axes.size(), 1), "length of 'shifts'");
  if (axes.empty()) {
    spec.input = spec.output = {spec.input.Product()};
    spec.before = {0};
  }
  for (size_t i = 0; i < shifts.size(); ++i) {
    const int axis = axes.empty() ? 0 : spec.input.Axis(axes[i]);
    const int64_t size = std::max<int64_t>(spec.input[axis], 1);
    spec.before[axis] = (spec.before[axis] + shifts[i] % size) % size;
  }
}

void JoinUnpaddedAxes(PadSpec& spec) {
  const auto is_unpadded = [&](int axis) {
    return spec.before[axis] == 0 && spec.input[axis] == spec.output[axis];
  };
  for (int axis = spec.input.size() - 1; axis > 0; --axis) {
    if (!is_unpadded(axis) || (spec.input[axis] != 1 && !is_unpadded(axis - 1))) continue;
    spec.input[axis - 1] *= spec.input[axis];
    spec.output[axis - 1] *= spec.input[axis];
    for (DDim* list : {&spec.input, &spec.output, &spec.before}) list->erase(axis);
  }
}

void PadShape(InferShapeContext& context) { context.SetOutputDim("Out", PadSpec(context).dims); }

void PadSlots(OpBuilder& op) { op.Input("X").Output("Out").RankOf("X").Shape(PadShape); }

void UpgradeExpand(OpDesc& op) {
  op.RenameAttr("expand_times", "repeat_times");
  MoveSlot(op.inputs, "ExpandTimes", "RepeatTimes");
  MoveSlot(op.inputs, "expand_times_tensor", "repeat_times_tensor");
}

}  // namespace

PadSpec::PadSpec(const ExecutionContext& context)
    : input(context.GetInputDim("X")), output(input), before(DDim::Filled(input.size(), 0)) {
  const std::string& type = context.op().Type();
  if (type == "pad") PlanPad(*this, context);
  if (type == "pad2d") PlanImagePad(*this, context, 2);
  if (type == "pad3d") PlanImagePad(*this, context, 3);
  if (type == "tile") PlanTile(*this, SizesFrom(context, "repeat_times"));
  if (type == "expand_as") PlanTileAs(*this, context.GetInputDim("target_tensor"));
  if (type == "roll") PlanRoll(*this, context);
  dims = type == "roll" ? context.GetInputDim("X") : output;
  JoinUnpaddedAxes(*this);
}

// clang-format off
SCULL_PURE_OP(pad, "X with pad_value before and after each axis, as `paddings` says.")
    .With(PadSlots)
    .Attr<IntList>("paddings")
    .Attr<float>("pad_value", 0)
    .Pir({.operands = "X, pad_value"});

SCULL_PURE_OP(pad2d, "Pads images at the top, bottom, left and right.")
    .With(PadSlots)
    .Attr<IntList>("paddings").OrInput("Paddings")
    .Attr<float>("pad_value", 0)
    .Attr<std::string>("mode", "constant").OneOf({"constant", "reflect", "edge"})
    .Attr<std::string>("data_format", "NCHW").OneOf({"NCHW", "NHWC", "AnyLayout"}).IsLayout()
    .LayoutAgnostic();

SCULL_PURE_OP(pad3d, "Pads volumes at the left, right, top, bottom, front and back.")
    .With(PadSlots)
    .Attr<IntList>("paddings").OrInput("Paddings")
    .Attr<float>("value", 0)
    .Attr<std::string>("mode", "constant").OneOf({"constant", "reflect", "replicate", "circular"})
    .Attr<std::string>("data_format", "NCDHW").OneOf({"NCDHW", "NDHWC"})
    .Pir({.operands = "X, paddings", .renamed = "pad_value=value"});

SCULL_PURE_OP(tile, "X repeated along its last axes.")
    .Input("X")
    .Attr<IntList>("repeat_times", {}).OrInput("RepeatTimes").OrInput("repeat_times_tensor")
    .Output("Out")
    .OfRank([](const TypeContext& c) { return HigherRank(c.Input("X").rank, c.LengthOf("repeat_times")); })
    .Shape(PadShape)
    .Also("expand")
    .Upgrade(UpgradeExpand)
    .Pir({.operands = "X, repeat_times"})
    .Pir({.name = "legacy_expand", .operands = "X, repeat_times"});

SCULL_PURE_OP(expand_as, "X repeated until it has the shape of target_tensor.")
    .With(PadSlots)
    .Input("target_tensor").ShapeOnly();

SCULL_PURE_OP(roll, "X shifted round along each axis in `axis`, or as one vector if none is given.")
    .With(PadSlots)
    .Attr<LongList>("shifts", {}).OrInput("ShiftsTensor")
    .Attr<LongList>("axis", {})
    .Upgrade([](OpDesc& op) { op.RenameAttr("dims", "axis"); })
    .Pir({.operands = "X, shifts"});
// clang-format on

}  // namespace scull
