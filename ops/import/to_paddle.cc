#include "ops/import/to_paddle.h"

#include <algorithm>

#include "framework/program/verifier.h"
#include "framework/registry/op_registry.h"
#include "ops/import/fused/lowering.h"
#include "ops/import/lowerings.h"
#include "ops/passes/graph.h"
#include "ops/passes/passes.h"

namespace scull {
namespace {

// Paddle would silently ignore it.
bool HasConvolutionBias(const OpDesc& op) {
  return !op.Inputs("Filter").empty() && !op.Inputs("Bias").empty() &&
         !op.Outputs("Output").empty();
}

// Paddle's own slots are capitalised, even those that Scull declares as attributes.
bool IsGivenAsOperand(const OpDesc& op, const AttrSpec& attr) {
  return !op.Inputs(attr.name).empty() && std::islower(attr.name[0]) != 0;
}

bool NeedsRespelling(const OpDesc& op) {
  if (!OpRegistry::Has(op.type) || IsLoweredOp(op.type)) return false;
  return HasConvolutionBias(op) ||
         std::ranges::any_of(OpRegistry::Schema(op.type).attrs,
                             [&](const AttrSpec& attr) { return IsGivenAsOperand(op, attr); });
}

void SplitOffBias(Graph& graph, Graph::Node* node) {
  OpDesc convolution = *node;
  const std::string result = node->Output("Output");
  const std::string unbiased = graph.NewName(result);
  convolution.inputs.erase("Bias");
  convolution.outputs["Output"] = {unbiased};
  const int axis = node->Attr<std::string_view>("data_format").ends_with('C') ? -1 : 1;
  const OpDesc add{"elementwise_add",
                   {{"X", {unbiased}}, {"Y", node->Inputs("Bias")}},
                   {{"Out", {result}}},
                   {{"axis", axis}}};
  graph.InsertBefore(node, std::move(convolution));
  graph.Replace(node, add);
}

// Paddle takes a computed attribute through one of the op's slots, or else as a variable's name.
void MoveAttributeInputs(OpDesc& op) {
  for (const AttrSpec& attr : OpRegistry::Schema(op.type).attrs) {
    if (!IsGivenAsOperand(op, attr)) continue;
    std::vector<std::string> names = std::move(op.inputs.extract(attr.name).mapped());
    const bool is_list = names.size() > 1;
    if (attr.tensor_slots.size() == 1) {
      op.attrs[attr.name] = Attribute(is_list ? AttrType::kVars : AttrType::kVar, std::move(names));
      continue;
    }
    // Of two slots, the one for a list is the second if its name says so, and otherwise the first.
    const std::string& first = attr.tensor_slots[1];
    const std::string& second = attr.tensor_slots.back();
    const bool second_takes_list = second.ends_with("List") || second.ends_with("_tensor");
    op.inputs[is_list == second_takes_list ? second : first] = std::move(names);
  }
}

}  // namespace

Model SpellForPaddle(Model model) {
  const auto needs_respelling = [](const Block& block) {
    return std::ranges::any_of(block.ops, NeedsRespelling);
  };
  if (std::ranges::none_of(model.program.blocks, needs_respelling)) return model;
  LowerFusedOps(model.program);
  Verify(model.program);
  LowerToSingleAssignment(model.program);
  Compilation compilation(model, CPUPlace());
  Graph graph(std::move(model), {}, compilation);
  FoldConstants(graph);
  RemoveDeadCode(graph);
  for (Graph::Node* node : graph.Nodes()) {
    if (HasConvolutionBias(*node)) SplitOffBias(graph, node);
  }
  model = std::move(graph).Finish();

  Block& outermost = model.program.blocks[0];
  std::erase_if(outermost.vars, [&](const auto& var) {
    return var.second.persistable && !model.weights.contains(var.first);
  });
  outermost.vars["feed"] = {.kind = VarKind::kFeedList, .persistable = true};
  outermost.vars["fetch"] = {.kind = VarKind::kFetchList, .persistable = true};
  for (Block& block : model.program.blocks) {
    for (OpDesc& op : block.ops) {
      if (op.type == "feed") op.inputs["X"] = {"feed"};
      if (op.type == "fetch") op.outputs["Out"] = {"fetch"};
      MoveAttributeInputs(op);
    }
  }
  return model;
}

}  // namespace scull
