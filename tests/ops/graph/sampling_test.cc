// How often the samplers choose each neighbour, at a fixed seed.

#include <cmath>
#include <map>
#include <utility>

#include "api/scull.h"
#include "tests/testing.h"

namespace scull::testing {
namespace {

constexpr int64_t kVisits = 20'000;

// Node 0, whose neighbours are 1, 2 and 3 by edges 11, 12 and 13, is visited many times.
void CheckPairs(const std::string& type, const std::vector<std::string>& slots,
                const std::vector<float>& weights) {
  const DenseTensor inputs[] = {MakeTensor<int64_t>({3}, {1, 2, 3}),
                                MakeTensor<int64_t>({2}, {0, 3}),
                                MakeTensor({kVisits}, std::vector<int64_t>(kVisits)),
                                MakeTensor<int64_t>({3}, {11, 12, 13}), MakeTensor({3}, weights)};
  ProgramBuilder builder;
  std::vector<ProgramBuilder::Slot> given;
  for (const std::string& slot : slots) {
    given.emplace_back(slot, builder.Parameter(slot, inputs[given.size()]));
  }
  auto outputs = builder.OpWithOutputs(type, given, {{"sample_size", 2}, {"return_eids", true}});
  const bool is_weighted = slots.size() == 5;
  builder.Output(outputs.at(is_weighted ? "out_neighbors" : "Out")[0]);
  builder.Output(outputs.at(is_weighted ? "out_eids" : "Out_Eids")[0]);
  Predictor predictor(builder.Build());
  predictor.SetSeed(1);
  const std::vector<DenseTensor> results = predictor.Run();
  std::vector<int64_t> chosen = ToVector<int64_t>(results[0]);
  REQUIRE(std::ssize(chosen) == 2 * kVisits);
  CHECK((chosen != ToVector<int64_t>(predictor.Run()[0])));

  std::map<std::pair<int64_t, int64_t>, double> shares;
  for (int64_t i = 0; i < kVisits; ++i) shares[{chosen[2 * i], chosen[2 * i + 1]}] += 1.0 / kVisits;
  const double total = weights[0] + weights[1] + weights[2];
  for (const int first : {1, 2, 3}) {
    for (const int second : {1, 2, 3}) {
      const double a = weights[first - 1], b = first == second ? 0 : weights[second - 1];
      const double odds = a / total * b / (total - a);
      CHECK(std::abs(shares[{first, second}] - odds) <= 4 * std::sqrt(odds / kVisits));
    }
  }
  for (int64_t& node : chosen) node += 10;
  CHECK((chosen == ToVector<int64_t>(results[1])));
}

TEST_CASE("every pair of different neighbours is as likely") {
  CheckPairs("graph_sample_neighbors", {"Row", "Col_Ptr", "X", "Eids"}, {1, 1, 1});
}

TEST_CASE("each draw takes one of the neighbours that are left, by its weight") {
  const std::vector<std::string> slots = {"row", "colptr", "input_nodes", "eids", "edge_weight"};
  CheckPairs("weighted_sample_neighbors", slots, {1, 2, 5});
  CheckPairs("weighted_sample_neighbors", slots, {3, 0, 1});
}

TEST_CASE("each hop keeps to its own number of neighbours") {
  // A tree in which node n has the children 3n + 1, 3n + 2 and 3n + 3.
  ProgramBuilder builder;
  const Value row =
      builder.Parameter("row", MakeTensor<int64_t>({12}, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}));
  const Value starts = builder.Parameter("starts", MakeTensor<int64_t>({5}, {0, 3, 6, 9, 12}));
  const Value root = builder.Parameter("root", MakeTensor<int64_t>({1}, {0}));
  auto outputs =
      builder.OpWithOutputs("graph_khop_sampler", {{"Row", row}, {"Col_Ptr", starts}, {"X", root}},
                            {{"sample_sizes", IntList{2, 1}}});
  for (const char* slot : {"Out_Src", "Out_Dst", "Sample_Index"}) builder.Output(outputs[slot][0]);
  const std::vector<DenseTensor> results = Predictor(builder.Build()).Run();
  const std::vector<int64_t> sources = ToVector<int64_t>(results[0]);
  const std::vector<int64_t> targets = ToVector<int64_t>(results[1]);
  CHECK(std::ranges::is_permutation(sources, std::vector<int64_t>{1, 2, 3, 4}));
  REQUIRE(targets == std::vector<int64_t>{0, 0, 1, 2});
  const std::vector<int64_t> nodes = ToVector<int64_t>(results[2]);
  REQUIRE(nodes.size() == 5);
  for (size_t i = 0; i < 4; ++i) CHECK((nodes.at(sources.at(i)) - 1) / 3 == nodes[targets[i]]);
}

}  // namespace
}  // namespace scull::testing
