// What several passes ask about an op or a value.
#pragma once

#include "ops/passes/graph.h"

namespace scull {

bool IsOneOf(const OpDesc& op, std::initializer_list<std::string_view> types);
inline bool IsProduct(const OpDesc& op) { return IsOneOf(op, {"mul", "matmul", "matmul_v2"}); }
inline bool IsPrivate(const OpDesc& op) { return op.type.starts_with('_'); }

// Whether a layout attribute says NCHW, for which old files have AnyLayout.
bool SaysNchw(const OpDesc& op, const char* attr);

// Whether no attribute comes from a tensor, so that the values in `op.attrs` are the real ones.
bool HasFixedAttrs(const OpDesc& op);

// The op's first output.
const std::string& ResultOf(const OpDesc& op);
// Of an op with the inputs X and Y, the one that is not `name`.
const std::string& OtherOperand(const OpDesc& op, const std::string& name);

// The node if it may still be rewritten: it is there, not opaque, and has fixed attributes.
Graph::Node* Rewritable(Graph::Node* node);
// The producer, if it is rewritable and nothing but one reader needs its result.
Graph::Node* PrivateProducer(const Graph& graph, const std::string& name);

// Removes a node that is not opaque if nothing needs its results.
bool RemoveIfDead(Graph& graph, Graph::Node* node);

// Whether the value is certain to have one of the back end's precisions; and rank 4 as well.
bool IsTuned(const Graph& graph, const std::string& name);
bool IsImage(const Graph& graph, const std::string& name);

// Null unless the value is a float32 constant on the host, and not empty.
const DenseTensor* FloatConstant(const Graph& graph, const std::string& name);
std::string AddVector(Graph& graph, const std::string& hint, const std::vector<float>& values);

// Conditions for tuning a node. One that fails leaves its reason for `scull inspect --optimized`.
bool Require(Graph::Node* node, bool condition, std::string_view otherwise);
// Even an op that touches a changing variable may give way to others, if they run where it did.
bool RequireReplaceable(Graph::Node* node);
bool RequireTuned(const Graph& graph, Graph::Node* node, const std::string& name);

}  // namespace scull
