#include "ops/passes/queries.h"
#include <algorithm>
#include "framework/registry/op_table.h"

namespace scull {

bool IsOneOf(const OpDesc& op, std::initializer_list<std::string_view> types) {
  return std::ranges::find(types, op.type) != types.end();
}

bool SaysNchw(const OpDesc& op, const char* attr) {
  const auto layout = op.Attr<std::string_view>(attr);
  return layout == "NCHW" || layout == "AnyLayout";
}

bool HasFixedAttrs(const OpDesc& op) {
  return op.inputs.size() < 2 ||
         std::ranges::none_of(
             OpRegistry::Schema(op.type).attrs,
             [&](const AttrSpec& attr) { return OpSchema::TensorSlot(op, attr); });
}

const std::string& ResultOf(const OpDesc& op) {
  return op.Output(OpRegistry::Schema(op.type).outputs[0].name);
}

const std::string& OtherOperand(const OpDesc& op, const std::string& name) {
  return op.Input(op.Input("X") == name ? "Y" : "X");
}

Graph::Node* Rewritable(Graph::Node* node) {
  return node && !node->removed && !node->opaque && HasFixedAttrs(*node) ? node : nullptr;
}

Graph::Node* PrivateProducer(const Graph& graph, const std::string& name) {
  return graph.OnlyReader(name) ? Rewritable(graph.Producer(name)) : nullptr;
}

const DenseTensor* FloatConstant(const Graph& graph, const std::string& name) {
  const DenseTensor* constant = graph.Constant(name);
  const bool fits = constant && constant->dtype() == DataType::kFloat32 && constant->numel() > 0;
  return fits && constant->place().is_cpu() && constant->lod().empty() ? constant : nullptr;
}

std::string AddVector(Graph& graph, const std::string& hint, const std::vector<float>& values) {
  return graph.AddConstant(
      hint, MakeTensor(DataType::kFloat32, {std::ssize(values)}, values.data(), values.size()));
}

bool IsTuned(const Graph& graph, const std::string& name) {
  return std::ranges::count(graph.back_end().precisions, graph.TypeOf(name).dtype) > 0;
}

bool IsImage(const Graph& graph, const std::string& name) {
  return IsTuned(graph, name) && graph.TypeOf(name).rank == 4;
}

bool Require(Graph::Node* node, bool condition, std::string_view otherwise) {
  if (!condition) node->why_plain = otherwise;
  return condition;
}

bool RequireReplaceable(Graph::Node* node) {
  return !HasReplacedKernel(node->type) &&
         Require(node, HasFixedAttrs(*node), "an attribute is computed in the run");
}

bool RequireTuned(const Graph& graph, Graph::Node* node, const std::string& name) {
  const DataType dtype = graph.TypeOf(name).dtype;
  if (IsTuned(graph, name)) return true;
  node->why_plain = dtype == DataType::kUndefined ? "its dtype is not certain before the run"
                                                  : StrCat("there is no tuned kernel for ", dtype);
  return false;
}

}  // namespace scull
