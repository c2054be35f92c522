// What outlives a run: buffers that a model updates, kept variables and weights.

#include "api/scull.h"
#include "tests/ops/op_case.h"
#include "tests/testing.h"

namespace scull::testing {
namespace {

OpDesc Assign(const char* from, const char* to) {
  return {"assign", {{"X", {from}}}, {{"Out", {to}}}};
}

OpDesc Add(const char* x, const char* y, const char* sum) {
  return {"elementwise_add", {{"X", {x}}, {"Y", {y}}}, {{"Out", {sum}}}};
}

// Feeds x, runs the ops and fetches y. `state` starts as {0, 0}.
Model WithState(const std::vector<OpDesc>& ops) {
  Model model{.weights = {{"state", MakeTensor<float>({2}, {0, 0})}}};
  model.program.AddFeed("x", 0);
  std::ranges::copy(ops, std::back_inserter(model.program.blocks[0].ops));
  model.program.AddFetch("y", 0);
  return model;
}

// Writes into the input's own buffer, as a host that reads frames does.
FloatList RunOn(Predictor& predictor, const FloatList& x) {
  std::ranges::copy(x, predictor.Input(0).mutable_data<float>({std::ssize(x)}));
  return ToVector<float>(predictor.Run()[0]);
}

const OpCase& CaseOf(const std::string& name, char first_character) {
  static const std::vector<OpCase> cases = ReadOpCases("tests/fixtures/state");
  const auto found = std::ranges::find_if(cases, [&](const OpCase& one) {
    return one.name == name && one.program[0] == first_character;
  });
  REQUIRE(found != cases.end());
  return *found;
}

TEST_CASE("every way to update a buffer carries over as in Paddle") {
  const bool optimize = GENERATE(true, false);
  const std::vector<OpCase> cases = ReadOpCases("tests/fixtures/state");
  REQUIRE(cases.size() > 20);
  for (const OpCase& test : cases) {
    INFO(test.name << " at " << test.where << ", passes: " << optimize);
    Predictor original(test.ToModel(), {.optimize = optimize});
    Predictor clone = original.Clone();
    for (Predictor* predictor : {&original, &clone}) {
      for (size_t run = 0; run < test.inputs.size(); ++run) {
        const FloatList y = RunOn(*predictor, ToVector<float>(test.inputs[run].second));
        CHECK(y == ToVector<float>(test.outputs[run]));
        DenseTensor(predictor->Output(0)).data<float>()[0] = -1000;
      }
    }
  }
}

TEST_CASE("an output keeps its name when it is a buffer that was updated in place") {
  const Model model = CaseOf("returns_the_buffer", '{').ToModel();
  CHECK(model.program.OutputNames() == std::vector<std::string>{"fetch_name_0"});
}

TEST_CASE("a buffer that grows is read from its file, where it is shorter than declared") {
  const OpCase& test = CaseOf("grows", 'b');
  const TempFolder folder;
  Scope scope;
  for (const auto& [name, weight] : test.weights)
    *scope.Var(name)->GetMutable<DenseTensor>() = weight;
  OpRegistry::CreateOp("save_combine", {{"X", scope.LocalVarNames()}}, {},
                       {{"file_path", folder / "m.pdiparams"}})
      ->Run(scope, CPUPlace());
  Put(folder / "m.pbtxt", test.program);
  Predictor predictor(folder / "m.pbtxt");
  CHECK(RunOn(predictor, {1, 2}) == ToVector<float>(test.outputs[0]));
}

TEST_CASE("a remembered input does not stay in memory that the host only lent") {
  Predictor predictor(WithState({Add("x", "state", "y"), Assign("x", "state")}));
  for (const float value : {1, 2, 3}) {
    FloatList frame(2, value);
    DenseTensor lent(DataType::kFloat32, {2});
    lent.ResetBuffer(std::make_shared<Buffer>(Buffer{frame.data(), lent.bytes()}));
    CHECK(ToVector<float>(predictor.Run({{"x", lent}})[0]) == FloatList(2, 2 * value - 1));
    std::ranges::fill(frame, -1000);
  }
}

TEST_CASE("an input that is appended to a lasting array is copied") {
  Model model =
      WithState({{"lod_array_length", {{"X", {"seen"}}}, {{"Out", {"count"}}}},
                 {"write_to_array", {{"X", {"x"}}, {"I", {"count"}}}, {{"Out", {"seen"}}}},
                 {"tensor_array_to_tensor", {{"X", {"seen"}}}, {{"Out", {"y"}}}}});
  model.program.blocks[0].vars["seen"] = {.kind = VarKind::kTensorArray, .persistable = true};
  Predictor predictor(model);
  RunOn(predictor, {1});
  CHECK(RunOn(predictor, {2}) == FloatList{1, 2});
}

TEST_CASE("a run that fails leaves the state as it was") {
  Model model = WithState({Add("state", "x", "state"), Add("state", "other", "y")});
  model.program.AddFeed("other", 1);
  std::vector<OpDesc>& ops = model.program.blocks[0].ops;
  std::rotate(ops.begin(), ops.end() - 1, ops.end());
  Predictor predictor(model, {.optimize = GENERATE(true, false)});
  predictor.Input(1) = MakeTensor<float>({1}, {0});
  CHECK(RunOn(predictor, {1, 2}) == FloatList{1, 2});
  CHECK_THROWS(RunOn(predictor, {1, 2, 3}));  // in the op that writes the state
  predictor.Input(1) = MakeTensor<float>({3}, {0, 0, 0});
  CHECK_THROWS(RunOn(predictor, {5, 5}));  // after it
  predictor.Input(1) = MakeTensor<float>({1}, {0});
  CHECK(RunOn(predictor, {1, 2}) == FloatList{2, 4});
}

TEST_CASE("the host can read, reset and save the state") {
  Predictor predictor(WithState({Add("state", "x", "state"), Assign("state", "y")}));
  Predictor clone = predictor.Clone();
  DenseTensor(clone.GetTensor("state")).data<float>()[0] = 100;
  CHECK(RunOn(clone, {5, 5}) == FloatList{5, 5});
  const float* seen = clone.GetTensor("state").data<float>();
  CHECK(RunOn(clone, {5, 5}) == FloatList{10, 10});
  CHECK(seen[0] == 10);

  CHECK(RunOn(predictor, {1, 2}) == FloatList{1, 2});
  CHECK(ToVector<float>(predictor.ToModel().weights.at("state")) == FloatList{1, 2});

  float* state = predictor.MutableWeight("state").data<float>();
  CHECK(state[1] == 2);
  state[0] = 10;
  CHECK(RunOn(predictor, {1, 2}) == FloatList{11, 4});
  CHECK(RunOn(predictor, {1, 2}) == FloatList{12, 6});
  CHECK(state[0] == 12);
}

TEST_CASE("a kept variable shares memory with neither an input nor the model") {
  const Model model =
      WithState({Assign("x", "view"), Add("state", "state", "folded"), Add("view", "folded", "y")});
  Predictor predictor(model, {.keep = {"view", "folded"}});
  Predictor clone = predictor.Clone();
  RunOn(predictor, {1, 2});
  predictor.Input(0).data<float>()[0] = -1;
  CHECK(ToVector<float>(predictor.GetTensor("view")) == FloatList{1, 2});
  DenseTensor(predictor.GetTensor("folded")).data<float>()[0] = -1;
  CHECK(RunOn(clone, {1, 2}) == FloatList{1, 2});
  CHECK_THROWS(RunOn(clone, {1, 2, 3}));
  CHECK(RunOn(clone, {1, 2}) == FloatList{1, 2});
}

TEST_CASE("a predictor shares no weight with a Model that the host holds") {
  Model given = WithState({Add("x", "state", "y")});
  Predictor predictor(given, {.optimize = GENERATE(true, false)});
  given.weights.at("state").data<float>()[0] = -1;
  predictor.ToModel().weights.at("state").data<float>()[1] = -1;
  CHECK(RunOn(predictor, {1, 2}) == FloatList{1, 2});
}

// Memory shows what a timer would: a loop that copied its buffer would need room for two.
TEST_CASE("a loop fills the rows of a buffer where they lie") {
  const std::string name =
      GENERATE("fills_rows", "fills_some_rows", "fills_rows_until_done", "fills_rows_by_tensor");
  const char format = GENERATE('{', 'b');
  const bool optimize = GENERATE(true, false);
  INFO(name << " " << format << ", passes: " << optimize);
  Model model = CaseOf(name, format).ToModel();
  constexpr int64_t kRows = 2000;
  // The loop's own list of indices takes as much as the rows.
  const Limits limits{.max_activation_bytes = kRows * 8 * 5 / 2};
  Predictor predictor(model, {.optimize = optimize, .limits = limits});
  CHECK(RunOn(predictor, {kRows, 1})[1] ==
        (name == "fills_rows" ? kRows * (kRows + 1) / 2 : kRows / 2));
}

TEST_CASE("an op amends its input only if nothing else can see it") {
  ProgramBuilder builder;
  const Value x = builder.Input("x", DataType::kFloat32, {2});
  const auto with_first = [&](const Value& whole, const Value& value) {
    return builder.Op("set_value", {{"Input", whole}, {"ValueTensor", value}},
                      {{"axes", {0}}, {"starts", {0}}, {"ends", {1}}, {"steps", {1}}});
  };
  const Value nine = builder.Parameter("nine", MakeTensor<float>({1}, {9}));
  const Value read_again = x * 2;
  const Value viewed = x * 3;
  const Value view = Reshape(viewed, {2});
  const Value reversed = x * 4;
  builder.Output(with_first(x, nine));
  builder.Output(with_first(read_again, nine) + read_again);
  builder.Output(with_first(viewed, nine) + view);
  builder.Output(builder.Op("set_value", {{"Input", reversed}, {"ValueTensor", reversed}},
                            {{"axes", {0}}, {"starts", {1}}, {"ends", {-3}}, {"steps", {-1}}}));
  Predictor predictor(builder.Build(), {.optimize = GENERATE(true, false)});
  for (int run = 0; run < 2; ++run) {
    CHECK(RunOn(predictor, {1, 2}) == FloatList{9, 2});
    CHECK(ToVector<float>(predictor.Input(0)) == FloatList{1, 2});
    CHECK(ToVector<float>(predictor.Output(1)) == FloatList{11, 8});
    CHECK(ToVector<float>(predictor.Output(2)) == FloatList{12, 12});
    CHECK(ToVector<float>(predictor.Output(3)) == FloatList{8, 4});
  }
}

}  // namespace
}  // namespace scull::testing
