// Half precision comes in three steps, so that the passes between them see only float32.
// WidenHalfExports comes first. The passes that fuse layers then mark some with `in_half`, and
// UseHalfPrecision gives float16 to those and to what lies between them.
#pragma once

#include "ops/passes/steps.h"

namespace scull {

// Whether a layer of `x` and a float32 constant, with this step folded in, is to hold float16.
bool SuitsHalfPrecision(const Graph& graph, const std::string& x, const std::string& weight,
                        const Affine& step);

// Whether the op is built in and has a kernel for float16 on the graph's place.
bool CanHoldHalves(const Graph& graph, const Graph::Node& node);

inline OpDesc CastOp(const std::string& x, DataType dtype, const std::string& out) {
  return {"cast", {{"X", {x}}}, {{"Out", {out}}}, {{"out_dtype", dtype}}};
}

// Casts a value just before `reader`, at load if it can, and returns the name of the result.
std::string InsertCast(Graph& graph, Graph::Node* reader, const std::string& x, DataType dtype);

// Gives `op`, which reads the node's values as the dtype `to` where the node has them as `from`,
// the node's place. Casts give its results their old names and dtype. Does nothing, and returns
// false, unless the results follow the inputs.
bool ReplaceInOtherDtype(Graph& graph, Graph::Node* node, OpDesc op, DataType from, DataType to);

// The value that `name` is a cast of, if that has this dtype. Otherwise null.
const std::string* SourceOfCast(const Graph& graph, const std::string& name, DataType dtype);

}  // namespace scull
