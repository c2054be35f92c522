// x + x * g = x * (g + 1). In squeeze-and-excite g is tiny, and this saves a pass over x.

#include "ops/passes/fusion.h"

namespace scull {
namespace {

const Pattern kResidualGate =
    Op("elementwise_add",
       {"x", Op("elementwise_mul", {"x", Op("sigmoid|hard_sigmoid").As("g")}).With("axis", -1)})
        .With("axis", -1);

bool RaiseGate(Match& match) {
  if (!IsTuned(match.graph, match["x"])) return false;
  const std::string raised = match.Insert({"scale", {{"X", {match["g"]}}}, {}, {{"bias", 1.0F}}});
  return match.Replace({"elementwise_mul", {{"X", {match["x"]}}, {"Y", {raised}}}});
}

}  // namespace

SCULL_FUSION(kEarly, "_binary", kResidualGate, RaiseGate);

}  // namespace scull
