// Who draws the same numbers, and who draws others.

#include <set>

#include "api/c/scull.h"
#include "api/scull.h"
#include "framework/formats/byte_source.h"
#include "tests/testing.h"

namespace scull::testing {
namespace {

constexpr const char* kDice = "tests/fixtures/dice.pbtxt";

using Throws = std::vector<int64_t>;

Throws Throw(Predictor& dice) { return ToVector<int64_t>(dice.Run()[0]); }
Throws Throw(Predictor&& dice) { return Throw(dice); }

Predictor Seeded(uint64_t seed, bool optimize = true) {
  Predictor dice(kDice, {.optimize = optimize});
  dice.SetSeed(seed);
  return dice;
}

TEST_CASE("a seed repeats a predictor's runs, each of which draws anew") {
  Predictor dice = Seeded(0);
  const Throws first = Throw(dice), second = Throw(dice);
  CHECK(first != second);
  dice.SetSeed(0);
  CHECK(Throw(dice) == first);
  CHECK(Throw(dice) == second);
  CHECK(Throw(Seeded(0, false)) == first);
  CHECK(Throw(Seeded(1)) != first);
  CHECK(Throw(Predictor(kDice)) != Throw(Predictor(kDice)));
}

TEST_CASE("each pass of a loop draws anew") {
  // One throw for all passes would give a multiple of 1000. The standard deviation is 54.
  CHECK(std::abs(*Seeded(1).Run()[1].data<int64_t>() - 3500) < 250);
}

TEST_CASE("clones draw other numbers, which their parent's seed repeats") {
  const auto family = [] {
    Predictor parent = Seeded(5);
    Predictor first = parent.Clone();
    return std::vector{Throw(first.Clone()), Throw(first), Throw(parent.Clone()), Throw(parent)};
  };
  const std::vector<Throws> throws = family();
  CHECK(std::set(throws.begin(), throws.end()).size() == 4);
  CHECK(family() == throws);
  CHECK(throws.back() == Throw(Seeded(5)));
}

TEST_CASE("an op with a seed of its own always draws the same") {
  ProgramBuilder builder;
  builder.Output(builder.Op("randint", {}, {{"shape", LongList{32}}, {"high", 6}, {"seed", 3}}));
  Predictor dice(builder.Build());
  const Throws first = Throw(dice);
  CHECK(std::set(first.begin(), first.end()).size() > 3);
  dice.SetSeed(9);
  CHECK(Throw(dice) == first);
  CHECK(Throw(dice.Clone()) == first);
}

TEST_CASE("an op that runs on its own draws anew") {
  const auto op = OpRegistry::CreateOp("randperm", {}, {{"Out", {"order"}}}, {{"n", 32}});
  const auto run = [&] {
    Scope scope;
    op->Run(scope, CPUPlace());
    return ToVector<int64_t>(scope.FindVar("order")->Get<DenseTensor>());
  };
  CHECK(run() != run());
}

TEST_CASE("the C interface takes a seed") {
  const std::string program = ByteSource::File(kDice).ReadAll();
  const scull_options options{.size = sizeof(scull_options)};
  scull_predictor* dice = nullptr;
  REQUIRE(scull_predictor_from_memory_with(program.data(), program.size(), nullptr, 0, &options,
                                           &dice) == SCULL_OK);
  CHECK(scull_predictor_set_seed(dice, 7) == SCULL_OK);
  CHECK(scull_predictor_run(dice) == SCULL_OK);
  scull_tensor output{};
  REQUIRE(scull_predictor_output(dice, 0, &output) == SCULL_OK);
  const auto* first = static_cast<const int64_t*>(output.data);
  CHECK(Throws(first, first + 32) == Throw(Seeded(7)));
  scull_predictor_free(dice);
  CHECK(scull_predictor_set_seed(nullptr, 7) != SCULL_OK);
}

}  // namespace
}  // namespace scull::testing
