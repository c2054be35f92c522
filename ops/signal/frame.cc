// Cutting a signal into overlapping frames, and adding frames up again.

#include "ops/signal/frame.h"

#include "ops/tensor_rules.h"

namespace scull {

// A frame's number is the outer axis at the front of a tensor, and the inner one at its back.
Walk FrameWalk(const ExecutionContext& context) {
  Walk walk(context.GetInputDim("X"));
  const bool at_front = context.Attr<int>("axis") == 0;
  const int axis = walk.space.Axis(context.Attr<int>("axis"));
  const int64_t length = context.Attr<int>("frame_length"), hop = context.Attr<int>("hop_length");
  SCULL_ENFORCE_LE(length, walk.space[axis], "frame_length");
  const int64_t frames = (walk.space[axis] - length) / hop + 1;
  walk.space[axis] = length;
  walk.space.insert(at_front ? 0 : axis + 1, frames);
  walk.strides.insert(at_front ? 0 : axis + 1, MultiplySizes(hop, walk.strides[axis]));
  walk.dims = walk.space;
  return walk;
}

OverlapSpec::OverlapSpec(const ExecutionContext& context)
    : hop(context.Attr<int>("hop_length")), out(context.GetInputDim("X")) {
  SCULL_ENFORCE_GE(out.size(), 2, "rank of X");
  const bool at_front = context.Attr<int>("axis") == 0;
  const int frame_axis = at_front ? 0 : out.size() - 1, sample_axis = at_front ? 1 : out.size() - 2;
  frames = out[frame_axis];
  frame_length = out[sample_axis];
  SCULL_ENFORCE_LE(hop, frame_length, "hop_length");
  channels = at_front ? out.Product(2, out.size()) : 1;
  frame_stride = out.Strides()[frame_axis];
  sample_stride = out.Strides()[sample_axis];
  out[sample_axis] = samples = MultiplySizes(frames, hop) + (frame_length - hop);
  out.erase(frame_axis);
}

// clang-format off
SCULL_PURE_OP(frame, "Overlapping frames, as [frames, length, ...] or [..., length, frames].")
    .Input("X")
    .Attr<int>("frame_length").GreaterThan(0)
    .Attr<int>("hop_length").GreaterThan(0)
    .Attr<int>("axis", -1).OneOf({0, -1})
    .Output("Out").RankOf("X", 1)
    .Shape(ShapeOfWalk<FrameWalk>)
    .Pir();

SCULL_PURE_OP(overlap_add, "The sum of frames that start hop_length apart, laid out as frame's are.")
    .Input("X")
    .Attr<int>("hop_length").GreaterThan(0)
    .Attr<int>("axis", -1).OneOf({0, -1})
    .Output("Out").RankOf("X", -1)
    .Shape([](InferShapeContext& context) { context.SetOutputDim("Out", OverlapSpec(context).out); })
    .Pir();
// clang-format on

}  // namespace scull
