// What brings a program to the one form that the passes and the executor take, in running order.
#pragma once

#include "framework/program/program.h"

namespace scull {

// Throws, with advice to export, if the program was saved for training and cannot run: it has
// gradient or optimiser ops that nothing supplies, or it has inputs that nothing feeds.
void RefuseTrainingProgram(const Program& program);

// Throws if the program needs ops of paddle.sparse, so that they are not reported one by one as
// ops that a plug-in could supply.
void RefuseSparseTensors(const Program& program);

// Paddle numbers the changes to each op, and since 2.0 saves those numbers with a program. This
// rewrites the ops that an older version spelled or computed differently, where that takes more
// than one op's own `Upgrade`. The program need not be verified.
void LowerOldOpVersions(Program& program);

// Spells out what a legacy program leaves implicit about tensor arrays: each starts empty whenever
// its block starts, and `assign` and `slice` mean other ops when they are given one.
void LowerTensorArrays(Program& program);

// Turns each `recurrent` op of a verified program into a `while` loop. The op passes values to and
// from its body under names that no pass would see, where the loop has ops that do so.
void LowerStaticRnns(Program& program);

// Before 2.5, Paddle had no 0-d tensors: a full reduction or x[i] gave shape [1], and the ops after
// it rely on that axis. Gives it back wherever a verified program of that age declares it.
void LowerOldScalars(Program& program);

// An export turns `dropout` and `rrelu` off even where the model asks for them at inference, as
// Tacotron's decoder does. Paddle 3 misses those in the body of a loop or branch, and runs them as
// in training. This makes random ops of them, in a verified program.
void LowerTrainingNoise(Program& program);

// In Paddle, an op that writes to an input changes it for every later reader, and a plug-in's op
// may do so without having an output for it. In a verified program, this makes each such change a
// result of the op, which is assigned to the variable if anything reads that again. A weight or an
// input of the model gets a stand-in for the rest of the run, and keeps its own value.
void LowerWrittenInputs(Program& program);

// Mixed-precision exports compute in float16 or bfloat16, which few kernels do. In a verified
// program, an op that reads such a variable and has no kernel for it gets casts to float32 and
// back. So each op rounds its result once, as a GPU that accumulates in float32 does.
void LowerHalfPrecision(Program& program);

// The lists that every `feed` and `fetch` op works on once a program is lowered.
inline constexpr const char* kFeedList = "@feed";
inline constexpr const char* kFetchList = "@fetch";

// Gives every variable of a verified program a name of its own, declared in block 0, and every
// value a variable of its own where that changes no meaning. Of the values that shared a name, the
// last one keeps it. Variables that a body or an op's side effect updates stay as they are.
void LowerToSingleAssignment(Program& program);

// `out[i] = x` costs only the size of x if nothing reads the old `out` afterwards. Paddle writes it
// in two forms that do read it. This rewrites those, in a program whose names are its own.
void LowerItemAssignments(Program& program);

}  // namespace scull
