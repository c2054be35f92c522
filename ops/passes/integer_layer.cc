#include "ops/passes/integer_layer.h"

#include <algorithm>
#include <map>

#include "ops/fused/integer.h"
#include "ops/passes/layout.h"
#include "ops/passes/passes.h"

namespace scull {
namespace {

fused::Rounding RoundingIn(const OpDesc& op) { return fused::ToRounding(op.GetAttr("rounding")); }

// Levels do not depend on what they stand for.
Attribute LevelsOnly(fused::Rounding rounding) {
  rounding.step = 1;
  return fused::ToAttribute(rounding);
}

// Computes, just before `reader`, the levels to which a `_round` rounds.
std::string InsertLevels(Graph& graph, Graph::Node* reader, const OpDesc& round, bool turns) {
  const std::string x = turns ? InsertToNhwc(graph, reader, round.Input("X")) : round.Input("X");
  std::string levels = graph.NewName(x);
  graph.InsertBefore(reader, {"_quantize",
                              {{"X", {x}}},
                              {{"Out", {levels}}},
                              {{"rounding", LevelsOnly(RoundingIn(round))}}});
  return levels;
}

// The ChannelRows, for a first affine step on sums that stand `sum_steps` apart, and a second one
// on levels that stand `level_step` apart.
std::vector<float> ChannelTable(const std::vector<float>& sum_steps, const Affine& first,
                                float level_step, const Affine& second, const DenseTensor* slopes) {
  const size_t count = sum_steps.size();
  std::vector<float> table(fused::kChannelRows * count);
  for (size_t c = 0; c < count; ++c) {
    table[fused::kScale * count + c] = sum_steps[c] * (first.scale.empty() ? 1 : first.scale[c]);
    table[fused::kBias * count + c] = first.shift.empty() ? 0 : first.shift[c];
    table[fused::kSecondScale * count + c] =
        level_step * (second.scale.empty() ? 1 : second.scale[c]);
    table[fused::kSecondBias * count + c] = second.shift.empty() ? 0 : second.shift[c];
    table[fused::kSlope * count + c] = slopes ? slopes->data<float>()[c] : 0;
  }
  return table;
}

// Makes an integer layer do the rounding that is all that follows it.
void TakeLastRounding(Graph& graph, Graph::Node* layer) {
  Graph::Node* next = Rewritable(graph.OnlyReader(ResultOf(*layer)));
  if (!next || !IsOneOf(*next, {"_quantize", "_round"})) return;
  OpDesc op = *layer;
  op.attrs["last_rounding"] = next->GetAttr("rounding");
  op.attrs["writes_levels"] = next->type == "_quantize";
  op.outputs = next->outputs;
  graph.Replace(next, std::move(op));
  graph.Remove(layer);
}

}  // namespace

Graph::Node* IntegerLayer::RoundingOf(const Graph& graph, const std::string& x) {
  Graph::Node* producer = graph.Producer(x);
  return producer && producer->type == "_round" ? producer : nullptr;
}

void IntegerLayer::Fuse(Graph& graph, Packer& packer, Tail& tail, OpDesc op,
                        AttributeMap filter) const {
  const bool is_conv = op.type == "_int8_conv2d";
  tail.TakeAffineSteps(channels);
  const Affine first = std::exchange(tail.affine, {});
  op.attrs["first_rounding"] = tail.TakeRoundingBefore([&] {
    tail.TakeAffineSteps(channels);
    tail.TakeResidual(is_conv ? 4 : ValueType::kUnknownRank);
  });
  op.attrs["second_rounding"] = tail.TakeRoundingBefore([&] { tail.TakeActivation(channels); });
  tail.TakeScalarSteps(graph.TypeOf(tail.result()).rank);
  op.attrs["activation"] = fused::ToAttribute(tail.activation);

  std::vector<float> sum_steps = weights.steps;
  for (float& step : sum_steps) step *= RoundingIn(*input).step;
  const std::string result = tail.result();
  const std::vector<float> table =
      ChannelTable(sum_steps, first, fused::ToRounding(op.attrs["first_rounding"]).step,
                   tail.affine, tail.slopes.empty() ? nullptr : graph.Constant(tail.slopes));
  op.inputs["Filter"] = {
      packer.Pack(tail.last(), {"_pack_levels",
                                {{"Levels", {graph.AddConstant(result, weights.levels)}},
                                 {"Channels", {AddVector(graph, result, table)}}},
                                {},
                                std::move(filter)})};

  op.inputs["X"] = {InsertLevels(graph, tail.last(), *input, turns_input)};
  Graph::Node* residual = tail.residual.empty() ? nullptr : RoundingOf(graph, tail.residual);
  if (residual) {
    op.inputs["Residual"] = {InsertLevels(graph, tail.last(), *residual, turns_result)};
    op.attrs["residual_step"] = RoundingIn(*residual).step;
  } else if (!tail.residual.empty()) {
    op.inputs["Residual"] = {turns_result ? InsertToNhwc(graph, tail.last(), tail.residual)
                                          : tail.residual};
  }
  const std::string output = turns_result ? graph.NewName(result) : result;
  op.outputs["Out"] = {output};
  tail.ReplaceWith(std::move(op));
  if (turns_result) graph.InsertAfter(tail.last(), TransposeOp(output, kToNchw, result));
  RemoveIfDead(graph, input);
  if (residual && residual != input) RemoveIfDead(graph, residual);
}

void PassLevelsOn(Graph& graph) {
  std::map<std::pair<std::string, FloatList>, std::string> made;  // levels, by source and rounding
  for (Graph::Node* node : graph.Nodes()) {
    if (node->type != "_quantize" || node->opaque) continue;
    const auto [earlier, is_first] =
        made.try_emplace({node->Input("X"), node->Attr<FloatList>("rounding")}, ResultOf(*node));
    if (is_first) continue;
    graph.Redirect(ResultOf(*node), earlier->second);
    graph.Remove(node);
  }
  for (Graph::Node* node : graph.Nodes()) {
    if (Rewritable(node) && IsOneOf(*node, {"_int8_conv2d", "_int8_linear"}) &&
        node->Attr<Reals>("last_rounding").empty()) {
      TakeLastRounding(graph, node);
    }
  }
}

}  // namespace scull
