#include "ops/passes/half_precision.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "framework/registry/op_table.h"
#include "ops/passes/passes.h"

namespace scull {
namespace {

constexpr DataType kHalf = DataType::kFloat16, kSingle = DataType::kFloat32;
constexpr double kLargestHalf = 65504;
constexpr double kSmallestNormalHalf = 0x1p-14;

double LargestMagnitude(std::span<const float> values) {
  float largest = 0;
  for (const float value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

double LargestMagnitude(const DenseTensor& tensor) {
  return LargestMagnitude({tensor.data<float>(), static_cast<size_t>(tensor.numel())});
}

bool IsMarked(const OpDesc& op) { return op.attrs.contains("in_half") && op.Attr<bool>("in_half"); }

// Convolutions and products: the ops for whose sake anything holds float16.
bool IsLayer(const Graph& graph, const Graph::Node& node) {
  if (node.attrs.contains("in_half")) return IsMarked(node);
  return IsPrivate(node) && OpRegistry::Schema(node.type).flops && graph.HasKernel(node.type);
}

// Such as the -1e9 that fills a mask.
bool HasLargeAttribute(const OpDesc& op) {
  const auto is_large = [](const Scalar& number) { return std::abs(number.real) > kLargestHalf; };
  return std::ranges::any_of(op.attrs, [&](const auto& attr) {
    using enum AttrType;
    const AttrType type = attr.second.type();
    const bool is_real = type == kFloat || type == kDouble || type == kScalar || type == kFloats ||
                         type == kDoubles || type == kScalars;
    return is_real && std::ranges::any_of(attr.second.numbers(), is_large);
  });
}

class Narrower {
 public:
  explicit Narrower(Graph& graph) : graph_(graph) {}

  void Run() {
    const std::vector<Graph::Node*> nodes = graph_.Nodes();
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) NoteWhatLeadsToLayers(**node);
    for (Graph::Node* node : nodes) {
      if (!IsMarked(*node) && !CanHoldHalves(graph_, *node)) continue;
      IsPrivate(*node) ? NarrowPrivateOp(node) : NarrowPlainOp(node);
    }
  }

 private:
  bool LeadsToLayer(const Graph::Node& node) const {
    const auto leads = [&](const std::string& name) { return leading_to_layers_.contains(name); };
    return IsLayer(graph_, node) || std::ranges::any_of(node.OutputNames(), leads);
  }

  void NoteWhatLeadsToLayers(const Graph::Node& node) {
    if (node.attrs.contains("in_half") && !IsMarked(node)) return;
    if (!LeadsToLayer(node) || !CanHoldHalves(graph_, node)) return;
    for (const std::string& name : node.InputNames()) leading_to_layers_.insert(name);
  }

  const std::string* Twin(const std::string& name) const {
    return graph_.TypeOf(name).dtype == kSingle ? SourceOfCast(graph_, name, kHalf) : nullptr;
  }

  std::string AsHalf(Graph::Node* reader, const std::string& name) {
    if (const std::string* twin = Twin(name)) return *twin;
    std::string& made = casts_[name];
    if (made.empty() || graph_.IsUpdatedInPlace(name))
      made = InsertCast(graph_, reader, name, kHalf);
    return made;
  }

  // Whether it is float16 already, or a constant that can be.
  bool Fits(const std::string& name) const {
    const DenseTensor* constant = FloatConstant(graph_, name);
    return constant ? LargestMagnitude(*constant) <= kLargestHalf : Twin(name) != nullptr;
  }

  // A float32 operand may be a mask of -1e9, and a softmax of nothing but -inf is NaN.
  bool MayAddMask(const Graph::Node& node) const {
    if (node.type == "_binary") return !Fits(node.Input("Y"));
    if (!node.inputs.contains("Residual") || Fits(node.Input("Residual"))) return false;
    const Graph::Node* reader = graph_.OnlyReader(ResultOf(node));
    while (reader && !IsLayer(graph_, *reader) && LeadsToLayer(*reader)) {
      if (reader->type.ends_with("softmax")) return true;
      reader = graph_.OnlyReader(ResultOf(*reader));
    }
    return !leading_to_layers_.contains(ResultOf(node));
  }

  // It reads either dtype anywhere, but its first input, or its weight, sets that of the result.
  void NarrowPrivateOp(Graph::Node* node) {
    const OpSchema& schema = OpRegistry::Schema(node->type);
    const std::string& first = node->Inputs(schema.inputs[0].name)[0];
    const bool has_weight = node->attrs.contains("in_half");
    const bool is_asked_for = graph_.halves().is_asked_for && IsLayer(graph_, *node);
    const bool narrows =
        !MayAddMask(*node) &&
        (has_weight ? IsMarked(*node) : is_asked_for || (Twin(first) && LeadsToLayer(*node)));
    OpDesc op = *node;
    for (const SlotSpec& slot : schema.inputs) {
      if (!op.inputs.contains(slot.name)) continue;
      for (std::string& name : op.inputs[slot.name]) {
        const bool is_first = &name == op.inputs[schema.inputs[0].name].data();
        const bool decides = has_weight ? &slot == &schema.inputs[1] : is_first;
        if (decides && narrows) {
          name = AsHalf(node, name);
        } else if (Twin(name) && (has_weight || !is_first)) {
          name = *Twin(name);
        }
      }
    }
    if (!narrows) return graph_.Replace(node, std::move(op));
    ReplaceInOtherDtype(graph_, node, std::move(op), kSingle, kHalf);
  }

  // Such an op only moves elements. All that it moves must be float16 already, or fit.
  void NarrowPlainOp(Graph::Node* node) {
    OpDesc op = *node;
    std::vector<std::string*> operands;
    bool reads_elements = false;
    for (const SlotSpec& slot : OpRegistry::Schema(node->type).inputs) {
      if (!op.inputs.contains(slot.name)) continue;
      for (std::string& name : op.inputs[slot.name]) {
        if (graph_.TypeOf(name).dtype == DataType::kUndefined) return;
        if (graph_.TypeOf(name).dtype != kSingle) continue;
        if (!Fits(name)) return;
        operands.push_back(&name);
        reads_elements |= slot.use != SlotUse::kShapeOnly;
      }
    }
    const auto has_twin = [&](const std::string* name) { return Twin(*name) != nullptr; };
    if (std::ranges::none_of(operands, has_twin) || HasLargeAttribute(op) ||
        (reads_elements ? !LeadsToLayer(*node) : graph_.TypeOf(ResultOf(op)).dtype == kSingle)) {
      return;
    }
    for (std::string* name : operands) *name = AsHalf(node, *name);
    if (!reads_elements) return graph_.Replace(node, std::move(op));
    ReplaceInOtherDtype(graph_, node, std::move(op), kSingle, kHalf);
  }

  Graph& graph_;
  NameSet leading_to_layers_;
  std::map<std::string, std::string> casts_;  // by the float32 value
};

}  // namespace

bool SuitsHalfPrecision(const Graph& graph, const std::string& x, const std::string& weight,
                        const Affine& step) {
  const HalfChoice& halves = graph.halves();
  if (!halves.is_asked_for && !halves.exported_weights.contains(weight)) return false;
  // In a quantised model, a rounding to float16 would move values to other levels.
  const Graph::Node* producer = graph.Producer(x);
  if (producer && producer->type.find("quantize") != std::string::npos) return false;
  const double largest = LargestMagnitude(*graph.Constant(weight)) *
                         (step.scale.empty() ? 1 : LargestMagnitude(step.scale));
  return largest >= kSmallestNormalHalf && largest <= kLargestHalf &&
         LargestMagnitude(step.shift) <= kLargestHalf;
}

bool CanHoldHalves(const Graph& graph, const Graph::Node& node) {
  const Place place = OpRegistry::Schema(node.type).runs_on_host ? CPUPlace() : graph.place();
  return (IsPrivate(node) || !node.opaque) && node.traits->is_built_in && node.type != "cast" &&
         FindKernel(node.type, {kHalf, place});
}

std::string InsertCast(Graph& graph, Graph::Node* reader, const std::string& x, DataType dtype) {
  std::string result = graph.NewName(x);
  const DenseTensor* constant = graph.Constant(x);
  const Place where = constant ? constant->place() : CPUPlace();
  graph.Fold(graph.InsertBefore(reader, CastOp(x, dtype, result)), where);
  return result;
}

bool ReplaceInOtherDtype(Graph& graph, Graph::Node* node, OpDesc op, DataType from, DataType to) {
  std::vector<std::string> changed;
  bool follows = true;
  graph.ForEachOutput(op, [&](const std::string& name, ValueType type) {
    const DataType before = graph.TypeOf(name).dtype;
    if (before == from && type.dtype == to) {
      changed.push_back(name);
    } else if (graph.IsNeeded(name)) {
      follows &= type.dtype == before && before != DataType::kUndefined;
    }
  });
  if (!follows || changed.empty()) return false;
  std::vector<OpDesc> casts;
  for (const std::string& name : changed) {
    const std::string twin = graph.NewName(name);
    for (auto& [slot, names] : op.outputs) std::ranges::replace(names, name, twin);
    casts.push_back(CastOp(twin, from, name));
  }
  graph.Replace(node, std::move(op));
  for (OpDesc& cast : casts) graph.InsertAfter(node, std::move(cast));
  return true;
}

const std::string* SourceOfCast(const Graph& graph, const std::string& name, DataType dtype) {
  const Graph::Node* cast = graph.Producer(name);
  const bool is_cast = cast && cast->type == "cast";
  return is_cast && graph.TypeOf(cast->Input("X")).dtype == dtype ? &cast->Input("X") : nullptr;
}

void UseHalfPrecision(Graph& graph) {
  if (!graph.halves().is_asked_for && graph.halves().exported_weights.empty()) return;
  Narrower(graph).Run();
  RemoveDeadCode(graph);
}

}  // namespace scull
