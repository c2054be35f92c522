// The layers that draw random numbers, at a fixed seed.

#include <cmath>
#include <map>

#include "api/scull.h"
#include "tests/testing.h"

namespace scull::testing {
namespace {

TEST_CASE("fractional pooling without random_u places its windows anew at each run") {
  ProgramBuilder builder;
  const Value x = builder.Parameter("x", MakeTensor<float>({1, 1, 1, 5}, {0, 1, 2, 3, 4}));
  builder.Output(builder.Op("fractional_max_pool2d", {{"x", x}},
                            {{"output_size", IntList{1, 3}}, {"kernel_size", IntList{1, 2}}}));
  Predictor predictor(builder.Build());
  predictor.SetSeed(1);
  // The middle window starts at floor(1.5 (1 + u)) - floor(1.5 u), which is 2 for u in [1/3, 2/3).
  std::map<std::vector<float>, int> counts;
  for (int run = 0; run < 900; ++run) ++counts[ToVector<float>(predictor.Run()[0])];
  CHECK(counts.size() == 2);
  CHECK(std::abs(counts[{1, 3, 4}] - 300) < 60);
  CHECK(std::abs(counts[{1, 2, 4}] - 600) < 60);
}

TEST_CASE("nce draws its noise from the distribution that it names") {
  constexpr int64_t kRows = 20'000;
  const double log3 = std::log(3.0);
  const std::vector<double> odds[] = {{1.0 / 3, 1.0 / 3, 1.0 / 3},
                                      {std::log(2.0) / log3, std::log(1.5) / log3, 0},
                                      {0.5, 0.2, 0.3}};
  const NamedTensors inputs = {{"Input", MakeTensor({kRows, 1}, std::vector<float>(kRows, 1))},
                               {"Label", MakeTensor({kRows, 1}, std::vector<int64_t>(kRows))},
                               {"Weight", MakeTensor<float>({3, 1}, {-2, 0, 2})},
                               {"CustomDistProbs", MakeTensor<float>({3}, {0.5F, 0.2F, 0.3F})},
                               {"CustomDistAlias", MakeTensor<int32_t>({3}, {-1, 0, 0})},
                               {"CustomDistAliasProbs", MakeTensor<float>({3}, {1, 0.6F, 0.9F})}};
  for (const int sampler : {0, 1, 2}) {
    ProgramBuilder builder;
    std::vector<ProgramBuilder::Slot> slots;
    for (const auto& [slot, tensor] : inputs)
      slots.emplace_back(slot, builder.Parameter(slot, tensor));
    builder.Output(builder.Op(
        "nce", slots, {{"num_total_classes", 3}, {"num_neg_samples", 1}, {"sampler", sampler}}));
    Predictor predictor(builder.Build());
    predictor.SetSeed(1);
    // Each class has a cost of its own, which rises with its weight.
    std::map<float, double> shares;
    for (const float cost : ToVector<float>(predictor.Run()[0])) shares[cost] += 1.0 / kRows;
    REQUIRE(shares.size() == (sampler == 1 ? 2 : 3));
    auto expected = odds[sampler].begin();
    for (const auto& [cost, share] : shares) CHECK(std::abs(share - *expected++) < 0.015);
  }
}

}  // namespace
}  // namespace scull::testing
