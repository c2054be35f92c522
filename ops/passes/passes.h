// Every pass keeps the program's results, but for rounding.
#pragma once

#include "framework/core/export.h"

namespace scull {

class Graph;

// Computes what depends on no input, and turns constant tensors that stand for attributes into
// them.
void FoldConstants(Graph& graph);

// Drops pure ops whose results nobody reads.
void RemoveDeadCode(Graph& graph);

// Drops ops that return their input, such as `assign` and most `dropout`.
void RemoveCopies(Graph& graph);

// Those three run for every place. Each back end lists which of the rest it wants (see back_end.h),
// and has the kernels of the private ops in ops/fused/ that they bring in.

// A model that was exported in float16 has casts around each op once it is lowered. This takes them
// out, so that the other passes see float32, and notes which layers had them.
SCULL_API void WidenHalfExports(Graph& graph);

// Lets those layers, or all if that was asked for, and the ops between them hold float16. It comes
// last.
SCULL_API void UseHalfPrecision(Graph& graph);

// Makes images of the sequences around 1-d convolutions, so that the passes for images serve them.
SCULL_API void LiftSequences(Graph& graph);

// Recognises swish, hard swish and GELU where they are spelled out.
SCULL_API void ComposeGates(Graph& graph);

// Makes one `_round` of each quantiser that has a fixed scale. A convolution or product that reads
// one then becomes an integer layer, if its weights are quantised too (see integer_layer.h).
SCULL_API void ComposeRoundings(Graph& graph);

// Lets integer layers write the levels that the next ones read.
SCULL_API void PassLevelsOn(Graph& graph);

// Apply the files in fusions/ for which the place has the kernel (see fusion.h).
SCULL_API void ApplyEarlyFusions(Graph& graph);
SCULL_API void ApplyLateFusions(Graph& graph);

// These two pack constant weights, and take in the ops that follow (see tail.h).
SCULL_API void FuseConvolutions(Graph& graph);
SCULL_API void FuseLinearLayers(Graph& graph);

// Makes one op of attention, where it is spelled out and where it is flash_attn.
SCULL_API void FuseAttention(Graph& graph);

// Splits an LSTM into one matrix product over all steps, and the part that must go step by step.
SCULL_API void FuseLstms(Graph& graph);

// Keeps images in NHWC from one fused convolution to the next.
SCULL_API void KeepNhwc(Graph& graph);

// Joins a depthwise convolution with the 1x1 ones around it.
SCULL_API void FuseSeparableBlocks(Graph& graph);

// Puts tuned ops in place of the remaining arithmetic, activations, softmax and the like.
SCULL_API void UseTunedOps(Graph& graph);

// Lets an element-wise op write over an input that nothing will read again.
SCULL_API void OverwriteInputs(Graph& graph);

}  // namespace scull
