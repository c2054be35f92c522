#include <deque>

#include "framework/registry/op_registry.h"
#include "framework/registry/tensor_attr.h"
#include "ops/passes/narrow_matrix.h"
#include "ops/passes/passes.h"

namespace scull {
namespace {

std::optional<Attribute> ConstantValue(const Graph& graph, const AttrSpec& spec,
                                       const std::vector<std::string>& names) {
  std::deque<Variable> variables;
  std::vector<const Variable*> sources;
  for (const std::string& name : names) {
    if (!graph.Constant(name)) return {};
    *variables.emplace_back().GetMutable<DenseTensor>() = *graph.Constant(name);
    sources.push_back(&variables.back());
  }
  TensorAttr attr(spec, std::move(sources));
  try {
    attr.Read();
  } catch (const Error&) {
    return {};  // the run will report it, with the op's name
  }
  if (attr.value().type() != spec.type) return {};  // only the tensor can hold a complex number
  return attr.value();
}

// Later passes then need to look only at attributes.
void FoldTensorAttrs(Graph& graph, Graph::Node* node) {
  for (const AttrSpec& spec : OpRegistry::Schema(node->type).attrs) {
    const std::string* slot = OpSchema::TensorSlot(*node, spec);
    const auto value = slot ? ConstantValue(graph, spec, node->Inputs(*slot)) : std::nullopt;
    if (!value) continue;
    OpDesc op = *node;
    op.attrs[spec.name] = *value;
    for (const std::string& overriding : spec.tensor_slots) op.inputs.erase(overriding);
    graph.Replace(node, std::move(op));
  }
}

}  // namespace

void FoldConstants(Graph& graph) {
  for (Graph::Node* node : graph.Nodes()) {
    if (!WidensForProduct(graph, *node) && graph.Fold(node)) continue;
    if (!node->opaque) FoldTensorAttrs(graph, node);
    graph.InferTypes(*node);
  }
}

}  // namespace scull
