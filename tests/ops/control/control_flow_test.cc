// What no export of Paddle's shows: older forms of branches, arrays that are misused, and what the
// passes make of bodies.

#include <algorithm>
#include <random>

#include "api/predictor.h"
#include "tests/testing.h"

namespace scull {
namespace {

// Inputs x and i, an array, and an output y.
Program WithOps(const std::vector<OpDesc>& ops) {
  Program program;
  Block& block = program.blocks[0];
  block.vars = {{"x", {}}, {"i", {}}, {"y", {}}, {"array", {.kind = VarKind::kTensorArray}}};
  program.AddFeed("x", 0);
  program.AddFeed("i", 1);
  block.ops.insert(block.ops.end(), ops.begin(), ops.end());
  program.AddFetch("y", 0);
  return program;
}

DenseTensor Run(Predictor& predictor, const std::vector<float>& x, int64_t i) {
  return predictor.Run({{"x", MakeTensor({std::ssize(x)}, x)}, {"i", MakeTensor({1}, {i})}})[0];
}

const OpDesc kWrite{"write_to_array", {{"X", {"x"}}, {"I", {"i"}}}, {{"Out", {"array"}}}};
const OpDesc kLength{"lod_array_length", {{"X", {"array"}}}, {{"Out", {"y"}}}};

TEST_CASE("without a scalar condition, a block runs unless an input is empty") {
  Program program = WithOps({{GENERATE("conditional_block", "conditional_block_infer"),
                              {{"Cond", {"i"}}, {"Input", {"x"}}},
                              {},
                              {{"sub_block", BlockIndex{1}}}},
                             kLength});
  program.blocks.push_back({.parent = 0, .ops = {kWrite}});
  Predictor predictor(Model{program});
  CHECK(ToVector<int64_t>(Run(predictor, {5}, 0)) == std::vector<int64_t>{1});
  CHECK(ToVector<int64_t>(Run(predictor, {}, 0)) == std::vector<int64_t>{0});
}

TEST_CASE("an assertion ends the run only if it does not hold, and no pass removes it") {
  Predictor predictor(Model{WithOps({{"assert", {{"Cond", {"i"}}}}, kLength})});
  CHECK_NOTHROW(Run(predictor, {1}, 1));
  CHECK_THROWS_WITH(Run(predictor, {1}, 0), Says("assertion"));
}

TEST_CASE("what is the same in each pass runs once, and never if the loop does not run") {
  // y = x; while (i) { y += reshape(x, [2]); i -= 1; }
  Program program =
      WithOps({{"assign", {{"X", {"x"}}}, {{"Out", {"y"}}}},
               {"while", {{"Condition", {"i"}}}, {}, {{"sub_block", BlockIndex{1}}}}});
  program.blocks.push_back(
      {.parent = 0,
       .vars = {{"pair", {}}},
       .ops = {{"reshape2", {{"X", {"x"}}}, {{"Out", {"pair"}}}, {{"shape", IntList{2}}}},
               {"elementwise_add", {{"X", {"y"}}, {"Y", {"pair"}}}, {{"Out", {"y"}}}},
               {"increment", {{"X", {"i"}}}, {{"Out", {"i"}}}, {{"step", -1.0f}}}}});
  const bool optimize = GENERATE(false, true);
  Predictor predictor(Model{program}, {.optimize = optimize});
  CHECK(ToVector<float>(Run(predictor, {1, 2, 3}, 0)) == std::vector<float>{1, 2, 3});
  CHECK(ToVector<float>(Run(predictor, {1, 2}, 3)) == std::vector<float>{4, 8});
  CHECK(ToVector<float>(Run(predictor, {5, 6}, 3)) == std::vector<float>{20, 24});
  const auto is_reshape = [](const OpTiming& timing) { return timing.type == "reshape2"; };
  CHECK(std::ranges::count_if(predictor.RunWithProfile(), is_reshape) == (optimize ? 1 : 3));
}

TEST_CASE("an array grows to the index written, within a limit, and is empty in each run") {
  Predictor predictor(Model{WithOps({kWrite, kLength})});
  CHECK(ToVector<int64_t>(Run(predictor, {1}, 3)) == std::vector<int64_t>{4});
  CHECK(ToVector<int64_t>(Run(predictor, {1}, 0)) == std::vector<int64_t>{1});
  CHECK_THROWS_WITH(Run(predictor, {1}, INT64_MAX), Says("expected at most 1000000"));
  CHECK_THROWS_WITH(Run(predictor, {1}, -1), Says("expected at least 0"));
}

TEST_CASE("only entries that were written can be read") {
  const OpDesc read{"read_from_array", {{"X", {"array"}}}, {{"Out", {"y"}}}, {{"I", 1}}};
  Predictor reads(Model{WithOps({kWrite, read})});
  CHECK(ToVector<float>(Run(reads, {7}, 1)) == std::vector<float>{7});
  CHECK_THROWS_WITH(Run(reads, {7}, 0), Says("index 1 is not in an array of 1"));
  CHECK_THROWS_WITH(Run(reads, {7}, 2), Says("entry 1 was never written"));

  const OpDesc join{"tensor_array_to_tensor", {{"X", {"array"}}}, {{"Out", {"y"}}}};
  Predictor joins(Model{WithOps({kWrite, join})});
  CHECK_THROWS_WITH(Run(joins, {7}, 1), Says("entry 0 was never written"));
  Predictor joins_nothing(Model{WithOps({join})});
  CHECK_THROWS_WITH(Run(joins_nothing, {7}, 0), Says("the array is empty"));
}

TEST_CASE("entries of different dtypes do not join") {
  const OpDesc first{"write_to_array", {{"X", {"i"}}}, {{"Out", {"array"}}}, {{"I", 0}}};
  const OpDesc join{"tensor_array_to_tensor", {{"X", {"array"}}}, {{"Out", {"y"}}}};
  Predictor predictor(Model{WithOps({first, kWrite, join})});
  CHECK_THROWS_WITH(Run(predictor, {7}, 1), Says("entry 1 is float32[1]"));
}

// Nested loops and branches over a few variables that any op may read or overwrite.
class RandomProgram {
 public:
  explicit RandomProgram(unsigned seed) : random_(seed) {
    model_.program = WithOps({});
    std::vector<OpDesc>& top = model_.program.blocks[0].ops;
    top.pop_back();
    for (const char* name : {"y", "a", "b"}) Add(0, "assign", {{"X", {"x"}}}, name);
    model_.program.blocks[0].vars["w"].persistable = true;
    model_.weights["w"] = MakeTensor<float>({2, 2}, {0.5, -0.25, 0.75, 0.125});
    AddOps(0, 0, {"x", "y", "a", "b"});
    Add(0, "concat", {{"X", {"y", "a", "b"}}}, "all");
    model_.program.AddFetch("all", 0);
  }

  const Model& model() const { return model_; }

 private:
  void Add(int block, const char* type, VariableNameMap inputs, const std::string& out,
           AttributeMap attrs = {}) {
    model_.program.blocks[block].ops.push_back({type, inputs, {{"Out", {out}}}, attrs});
  }

  void AddOps(int block, int depth, std::vector<std::string> names) {
    for (int count = 0; count < 8; ++count) {
      const std::string x = names[random_() % names.size()], y = names[random_() % names.size()];
      const unsigned kind = random_() % (depth < 2 ? 7 : 5);
      if (kind >= 5) {
        AddBody(block, depth, names, kind == 5);
        continue;
      }
      const bool overwrites = random_() % 3 == 0;
      const std::string out = overwrites ? names[1 + random_() % (names.size() - 1)]
                                         : names.emplace_back(StrCat("t", ++made_));
      if (kind == 0) Add(block, "assign", {{"X", {x}}}, out);
      if (kind == 1) Add(block, "tanh", {{"X", {x}}}, out);
      if (kind == 2) Add(block, "scale", {{"X", {x}}}, out, {{"scale", 0.5f}, {"bias", 0.25f}});
      if (kind == 3) Add(block, "matmul_v2", {{"X", {x}}, {"Y", {"w"}}}, out);
      if (kind == 4) Add(block, "elementwise_add", {{"X", {x}}, {"Y", {y}}}, out);
    }
  }

  void AddBody(int block, int depth, const std::vector<std::string>& names, bool is_loop) {
    const int body = static_cast<int>(model_.program.blocks.size());
    const std::string counter = StrCat("count", body);
    model_.program.blocks.push_back({.parent = block});
    Add(block, "assign", {{"X", {"i"}}}, counter);
    AddOps(body, depth + 1, names);
    Add(body, "increment", {{"X", {counter}}}, counter, {{"step", -1.0f}});
    OpDesc op{"while", {{"Condition", {counter}}}};
    if (!is_loop)
      op = {"conditional_block", {{"Cond", {counter}}}, {}, {{"is_scalar_condition", true}}};
    op.attrs["sub_block"] = BlockIndex{body};
    model_.program.blocks[block].ops.push_back(op);
  }

  std::mt19937 random_;
  Model model_;
  int made_ = 0;
};

TEST_CASE("passes keep the meaning of loops and branches") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    const RandomProgram program(seed);
    Predictor plain(program.model(), {.threads = 1, .optimize = false});
    Predictor optimized(program.model(), {.threads = 1});
    for (const int64_t passes : {3, 0, 1}) {
      CAPTURE(seed, passes);
      const auto expected = ToVector<float>(Run(plain, {0.5, -1}, passes));
      const auto actual = ToVector<float>(Run(optimized, {0.5, -1}, passes));
      REQUIRE(std::ranges::equal(actual, expected, [](float a, float e) {
        return a == Approx(e).epsilon(1e-3).margin(1e-3);
      }));
    }
  }
}

}  // namespace
}  // namespace scull
