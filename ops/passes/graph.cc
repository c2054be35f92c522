#include "ops/passes/graph.h"

#include <absl/container/node_hash_map.h>

#include <algorithm>
#include <ranges>

#include "framework/registry/op_table.h"

namespace scull {
namespace {

// As OpDesc::InputNames and OutputNames, without copies.
auto AllNames(const VariableNameMap& slots) {
  return slots | std::views::values | std::views::join;
}

}  // namespace

struct Graph::Value {
  bool is_observed() const { return observed || updated_in_place; }
  bool is_named_outside() const {
    const auto is_opaque = [](const Read& read) { return read.reader->opaque; };
    return is_observed() || std::ranges::any_of(reads, is_opaque);
  }

  Node* producer = nullptr;
  const DenseTensor* weight = nullptr;  // in the model
  std::list<Read> reads;
  bool observed = false;
  bool updated_in_place = false;
};

struct Graph::Values : absl::node_hash_map<std::string, Value> {};

Graph::Graph(Model model, const std::vector<std::string>& kept, Compilation& compilation)
    : model_(std::move(model)), compilation_(compilation), values_(std::make_unique<Values>()) {
  std::vector<Block>& blocks = model_.program.blocks;
  values_->reserve(4 * blocks[0].ops.size() + model_.weights.size());
  for (const auto& [name, weight] : model_.weights) ValueOf(name).weight = &weight;
  for (const std::string& name : kept) ValueOf(name).observed = true;
  for (size_t index = 1; index < blocks.size(); ++index) {
    for (const OpDesc& op : blocks[index].ops) {
      for (const std::string& name : AllNames(op.inputs)) ValueOf(name).observed = true;
      for (const std::string& name : AllNames(op.outputs)) ValueOf(name).updated_in_place = true;
    }
  }
  for (OpDesc& op : std::exchange(blocks[0].ops, {})) {
    Node& node = nodes_.emplace_back(Node{std::move(op)});
    node.position = std::prev(nodes_.end());
    for (const std::string& name : AllNames(node.outputs)) {
      Value& value = ValueOf(name);
      const VarDesc* var = Declaration(name);
      const bool is_state = var && (var->persistable || var->kind != VarKind::kDenseTensor);
      value.updated_in_place |= is_state || value.producer || !value.reads.empty();
      value.producer = &node;
    }
    Link(node);
  }
  for (Node& node : nodes_) Classify(node);
}

Graph::~Graph() = default;

Model Graph::Finish() && {
  Block& block = model_.program.blocks[0];
  for (Node& node : nodes_) {
    if (!node.removed) block.ops.push_back(std::move(static_cast<OpDesc&>(node)));
  }
  std::erase_if(model_.weights, [&](const auto& weight) { return !IsNeeded(weight.first); });
  for (const auto& [name, weight] : model_.weights) block.vars[name].persistable = true;
  return std::move(model_);
}

Graph::Value& Graph::ValueOf(const std::string& name) const { return (*values_)[name]; }

bool Graph::HasKernel(const std::string& type) const {
  const auto serves = [&](DataType dtype) {
    return FindKernel(type, {dtype, place()}).has_value();
  };
  return std::ranges::any_of(back_end().precisions, serves);
}

std::vector<Graph::Node*> Graph::Nodes() {
  std::vector<Node*> nodes;
  for (Node& node : nodes_) {
    if (!node.removed) nodes.push_back(&node);
  }
  return nodes;
}

void Graph::FreeRemovedNodes() {
  nodes_.remove_if([](const Node& node) { return node.removed; });
}

Graph::Node* Graph::Producer(const std::string& name) const {
  Node* producer = ValueOf(name).producer;
  return producer && !producer->opaque ? producer : nullptr;
}

size_t Graph::CountReads(const std::string& name) const { return ValueOf(name).reads.size(); }

bool Graph::IsObserved(const std::string& name) const { return ValueOf(name).is_observed(); }

bool Graph::IsNamedOutside(const std::string& name) const {
  return ValueOf(name).is_named_outside();
}

bool Graph::IsNeeded(const std::string& name) const {
  const Value& value = ValueOf(name);
  return !value.reads.empty() || value.is_observed();
}

bool Graph::IsUpdatedInPlace(const std::string& name) const {
  return ValueOf(name).updated_in_place;
}

bool Graph::IsExactElsewhere(const std::string& name) const {
  return IsObserved(name) && compilation_.exact.contains(name);
}

Graph::Node* Graph::OnlyReader(const std::string& name) const {
  const Value& value = ValueOf(name);
  const bool is_private = value.reads.size() == 1 && !value.is_named_outside();
  return is_private ? value.reads.front().reader : nullptr;
}

const DenseTensor* Graph::Constant(const std::string& name) const {
  const Value& value = ValueOf(name);
  return value.updated_in_place ? nullptr : value.weight;
}

const VarDesc* Graph::Declaration(const std::string& name) const {
  return model_.program.FindVar(0, name);
}

std::string Graph::NewName(const std::string& hint) {
  while (true) {
    std::string name = StrCat(hint.substr(0, hint.find('#')), "#", ++compilation_.names_made);
    if (!Declaration(name) && values_->try_emplace(name).second) return name;
  }
}

std::string Graph::AddConstant(const std::string& hint, DenseTensor value) {
  std::string name = NewName(hint);
  SetConstant(name, std::move(value));
  return name;
}

void Graph::InferTypes(const Node& node) {
  compilation_.types.ForEachOutput(node, [&](const std::string& name, ValueType type) {
    if (!IsUpdatedInPlace(name)) compilation_.types.Learn(name, type);
  });
}

void Graph::Classify(Node& node) {
  const OpInfo& info = GetOpInfo(node.type);
  node.traits = &info.traits;
  const auto is_updated = [&](const std::string& name) { return IsUpdatedInPlace(name); };
  node.opaque = !info.schema.pure || HasReplacedKernel(node.type) ||
                std::ranges::any_of(AllNames(node.inputs), is_updated) ||
                std::ranges::any_of(AllNames(node.outputs), is_updated);
}

void Graph::Link(Node& node) {
  for (auto& [slot, names] : node.inputs) {
    for (std::string& name : names) {
      std::list<Read>& reads = ValueOf(name).reads;
      node.reads.push_back(reads.insert(reads.end(), {&node, &name}));
    }
  }
  for (const std::string& name : AllNames(node.outputs)) ValueOf(name).producer = &node;
}

void Graph::Unlink(Node& node) {
  for (const auto read : std::exchange(node.reads, {})) ValueOf(*read->name).reads.erase(read);
  for (const std::string& name : AllNames(node.outputs)) {
    if (Value& value = ValueOf(name); value.producer == &node) value.producer = nullptr;
  }
}

void Graph::SetConstant(const std::string& name, DenseTensor value) {
  compilation_.folder.NoteNewConstant(value);
  compilation_.types.Learn(name, {value.dtype(), value.rank()});
  ValueOf(name).weight = &(model_.weights[name] = std::move(value));
}

void Graph::FreeUnreadConstants(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    Value& value = ValueOf(name);
    if (!value.weight || IsNeeded(name)) continue;
    compilation_.folder.NoteFreedConstant(*std::exchange(value.weight, nullptr));
    model_.weights.erase(name);
  }
}

Graph::Node* Graph::Insert(std::list<Node>::iterator next, OpDesc op) {
  OpRegistry::Schema(op.type).Check(op, Origin::kFile);
  const auto position = nodes_.insert(next, Node{std::move(op)});
  position->position = position;
  Link(*position);
  Classify(*position);
  InferTypes(*position);
  return &*position;
}

Graph::Node* Graph::InsertBefore(Node* next, OpDesc op) {
  return Insert(next->position, std::move(op));
}

Graph::Node* Graph::InsertAfter(Node* previous, OpDesc op) {
  return Insert(std::next(previous->position), std::move(op));
}

void Graph::Replace(Node* node, OpDesc op) {
  OpRegistry::Schema(op.type).Check(op, Origin::kFile);
  const std::vector<std::string> old_inputs = node->InputNames();
  Unlink(*node);
  static_cast<OpDesc&>(*node) = std::move(op);
  Link(*node);
  Classify(*node);
  InferTypes(*node);
  FreeUnreadConstants(old_inputs);
}

void Graph::Remove(Node* node) {
  Unlink(*node);
  node->removed = true;
  FreeUnreadConstants(node->InputNames());
}

void Graph::Redirect(const std::string& from, const std::string& to) {
  const auto [old_name, new_name] = std::pair(from, to);  // the arguments may point into a reader
  std::list<Read>& moved = ValueOf(old_name).reads;
  std::list<Read>& reads = ValueOf(new_name).reads;
  for (const Read& read : moved) *read.name = new_name;
  reads.splice(reads.end(), moved);
  FreeUnreadConstants({old_name});
}

bool Graph::Fold(Node* node, const Place& where) {
  if (node->opaque) return false;
  const auto is_constant = [&](const std::string& name) { return Constant(name) != nullptr; };
  if (!std::ranges::all_of(AllNames(node->inputs), is_constant)) return false;
  NamedTensors inputs;
  for (const std::string& name : AllNames(node->inputs)) inputs[name] = *Constant(name);
  std::optional<NamedTensors> outputs = compilation_.folder.Run(*node, inputs, where);
  if (!outputs) return false;
  for (auto& [name, output] : *outputs) SetConstant(name, std::move(output));
  Remove(node);
  return true;
}

}  // namespace scull
