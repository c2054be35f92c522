#include "ops/passes/tail.h"

#include <algorithm>
#include <cmath>

#include "ops/fused/epilogue.h"

namespace scull {

void Tail::TakeAffineSteps(const Channels& channels) {
  while (Graph::Node* next = Next()) {
    const std::optional<Affine> step = MatchAffine(graph_, *next, result(), channels);
    if (!step) return;
    affine.scale.resize(channels.count, 1);
    affine.shift.resize(channels.count, 0);
    for (int64_t c = 0; c < channels.count; ++c) {
      const int64_t at = step->scale.size() == 1 ? 0 : c;
      affine.scale[c] *= step->scale[at];
      affine.shift[c] = affine.shift[c] * step->scale[at] + step->shift[at];
    }
    nodes_.push_back(next);
  }
}

void Tail::TakeResidual(int rank) {
  Graph::Node* next = Next();
  if (!next || next->type != "elementwise_add" || next->Attr<int>("axis") != -1) return;
  const std::string& other = OtherOperand(*next, result());
  if (!IsTuned(graph_, other) || (rank >= 0 && graph_.TypeOf(other).rank != rank)) return;
  residual = other;
  nodes_.push_back(next);
}

void Tail::TakeActivation(const Channels& channels) {
  Graph::Node* next = Next();
  const auto found = next ? MatchActivation(graph_, *next) : std::nullopt;
  if (!found) return;
  if (found->kind == fused::ActivationKind::kPRelu) {
    const bool along_channels = channels.axis == 1 || (channels.axis == -1 && channels.rank == 2);
    const int64_t count = graph_.Constant(next->Input("Alpha"))->numel();
    if (!along_channels || count != channels.count || !residual.empty()) return;
    slopes = next->Input("Alpha");
  }
  activation = *found;
  nodes_.push_back(next);
}

void Tail::TakeScalarSteps(int rank) {
  while (Graph::Node* next = Next()) {
    const auto step = MatchScalarAffine(graph_, *next, result(), rank);
    if (!step) return;
    const float scale = activation.scale * step->scale;
    const float shift = activation.shift * step->scale + step->shift;
    if (!std::isfinite(scale) || !std::isfinite(shift)) return;  // they would turn a 0 into NaN
    activation.scale = scale;
    activation.shift = shift;
    nodes_.push_back(next);
  }
}

Attribute Tail::TakeRoundingBefore(FunctionRef<void()> take_more) {
  Graph::Node* rounding = Next();
  const bool rounds = rounding && rounding->type == "_round";
  if (rounds) nodes_.push_back(rounding);
  take_more();
  if (rounds && last() != rounding) return rounding->GetAttr("rounding");
  if (rounds) nodes_.pop_back();
  return FloatList{};
}

void Tail::AddEpilogueTo(OpDesc& op) const {
  if (!affine.shift.empty()) op.inputs["Bias"] = {AddVector(graph_, result(), affine.shift)};
  if (!slopes.empty()) op.inputs["Slopes"] = {slopes};
  op.attrs["activation"] = fused::ToAttribute(activation);
}

void Tail::AddScaleTo(OpDesc& pack) const {
  if (std::ranges::all_of(affine.scale, [](float scale) { return scale == 1; })) return;
  pack.inputs["Scale"] = {AddVector(graph_, result(), affine.scale)};
}

void Tail::ReplaceWith(OpDesc op) {
  graph_.Replace(last(), std::move(op));
  for (size_t i = 0; i + 1 < nodes_.size(); ++i) graph_.Remove(nodes_[i]);
}

}  // namespace scull
