// What `dropout` and `rrelu` become where an export has left them on.

#include "ops/random/dropout.h"

#include "framework/registry/op_builder.h"
#include "ops/rules.h"

namespace scull {

RandomDropoutSpec::RandomDropoutSpec(const ExecutionContext& context)
    : SeedSpec(context), probability(context.Attr<float>("dropout_prob")) {
  const bool upscales = context.Attr<std::string>("dropout_implementation") == "upscale_in_train";
  divisor = upscales ? 1 - probability : 1;
  if (!context.Attr<bool>("fix_seed")) seed = 0;
}

// clang-format off
SCULL_OP(_random_dropout, "X, with each element set to 0 with the probability dropout_prob.")
    .Input("X")
    .Attr<float>("dropout_prob").AtLeast(0)
    .Attr<std::string>("dropout_implementation")
    .Attr<bool>("fix_seed", false)
    .Attr<int>("seed", 0)
    .Output("Out").RankOf("X")
    .Shape(SameAsX);

SCULL_OP(_random_rrelu, "X, times a random slope in [min, max) where it is negative.")
    .Input("X")
    .Attr<float>("min")
    .Attr<float>("max")
    .Output("Out").RankOf("X")
    .Shape(SameAsX);
// clang-format on

}  // namespace scull
