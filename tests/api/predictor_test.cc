#include "api/predictor.h"

#include <future>
#include <thread>

#include "api/maths.h"
#include "framework/core/cpu_context.h"
#include "framework/executor/arena.h"
#include "framework/formats/npy.h"
#include "framework/registry/kernel_function.h"
#include "framework/registry/op_builder.h"
#include "framework/registry/op_registry.h"
#include "tests/testing.h"

using namespace scull;

namespace {

constexpr const char* kDigits = "examples/digits/model";

int prepared = 0;
int side_effects = 0;
// Not semaphores, because GCC 12's can miss a release.
std::promise<void> entered;
std::promise<void> may_leave;

void XToOut(OpBuilder& op) {
  op.Input("X").Output("Out").Shape(
      [](InferShapeContext& c) { c.SetOutputDim("Out", c.GetInputDim("X")); });
}

// Shares its input's buffer without telling anyone.
template <typename T>
class CountingView : public OpKernel<T> {
 public:
  void Prepare(const ExecutionContext&) override { ++prepared; }
  void Compute(const ExecutionContext& context) const override {
    ++side_effects;
    context.Output<DenseTensor>("Out")->ShareDataWith(*context.Input<DenseTensor>("X"));
  }
};

template <typename T, typename Context>
void Wait(const Context&, const DenseTensor& x, DenseTensor* out) {
  entered.set_value();
  may_leave.get_future().wait();
  *out = x;
}

class AddOneInPlace : public OperatorBase {
 public:
  using OperatorBase::OperatorBase;

 private:
  void RunImpl(const Scope& scope, const Place&) const override {
    ++*scope.FindVar(Output("Out"))->GetMutable<DenseTensor>()->data<float>();
  }
};

// y = 2 * (x + w), with the sum named by `sum`.
Model Small(std::string* sum = nullptr) {
  ProgramBuilder builder;
  const Value added = builder.Input("x", DataType::kFloat32, {-1, 2}) +
                      builder.Parameter("w", MakeTensor<float>({2}, {10, 20})) * 1;
  builder.Output(added * 2);
  if (sum) *sum = added.name();
  return builder.Build();
}

template <typename Body>
Model OfVector(const Body& body) {
  ProgramBuilder builder;
  builder.Output(body(builder, builder.Input("x", DataType::kFloat32, {-1})));
  return builder.Build();
}

FloatList RunOn(Predictor& predictor, const DDim& dims, const FloatList& x) {
  return ToVector<float>(predictor.Run({{"x", MakeTensor(dims, x)}})[0]);
}

}  // namespace

SCULL_OP(test_view, "").With(XToOut);
REGISTER_OP_CPU_KERNEL(test_view, CountingView<float>);
SCULL_OP(test_wait, "").With(XToOut);
SCULL_REGISTER_KERNEL(test_wait, CPU, ALL_LAYOUT, Wait, float);
REGISTER_OPERATOR(test_add_one, AddOneInPlace);

TEST_CASE("the demo model gives Paddle's probabilities") {
  Predictor predictor(kDigits, {.threads = GENERATE(1, 2), .optimize = GENERATE(true, false)});
  predictor.Input(0) = ReadNpy("examples/digits/images.npy");
  const FloatList got = ToVector<float>(predictor.Run()[0]);
  const FloatList want = ToVector<float>(ReadNpy("examples/digits/probabilities.npy"));
  REQUIRE(got.size() == want.size());
  for (size_t i = 0; i < got.size(); ++i) CHECK(got[i] == Approx(want[i]).epsilon(1e-3));
}

TEST_CASE("a bad input is refused by name, and the predictor goes on working") {
  Predictor predictor(Small());
  CHECK_THROWS_WITH(predictor.Run(), "input 'x': it has not been set");
  CHECK_THROWS_WITH(predictor.Run({{"X", {}}}), Says("no input 'X'; it has 'x'"));
  CHECK_THROWS_WITH(predictor.Run({{"x", MakeTensor<double>({1, 2}, {1, 2})}}),
                    "input 'x': it must be float32, but is float64");
  CHECK_THROWS_WITH(RunOn(predictor, {2}, {1, 2}), Says("input 'x': it must have 2 axes"));
  CHECK(RunOn(predictor, {1, 2}, {1, 2}) == FloatList{22, 44});
  CHECK_THROWS_WITH(RunOn(predictor, {1, 3}, {1, 2, 3}), Says("'x' (float32[1, 3])"));
  CHECK_THROWS_WITH(predictor.Output(0).data<float>(), Says("holds no data"));
  CHECK(RunOn(predictor, {2, 2}, {1, 2, 3, 4}) == FloatList{22, 44, 26, 48});
  CHECK(RunOn(predictor, {0, 2}, {}).empty());
}

TEST_CASE("an input that no op reads may be left out, as in Paddle") {
  ProgramBuilder builder;
  builder.Input("unused", DataType::kInt64, {-1, 2});
  builder.Output(builder.Input("x", DataType::kFloat32, {-1}) + 1);
  Predictor predictor(builder.Build(), {.optimize = GENERATE(true, false)});
  for (int run = 0; run < 2; ++run) CHECK(RunOn(predictor, {1}, {1}) == FloatList{2});
  CHECK_THROWS_WITH(predictor.Clone().Run(), "input 'x': it has not been set");
}

TEST_CASE("an output that the host copied survives the next run") {
  Predictor predictor(Small());
  const DenseTensor first = predictor.Run({{"x", MakeTensor<float>({1, 2}, {1, 2})}})[0];
  CHECK(RunOn(predictor, {1, 2}, {0, 0}) == FloatList{20, 40});
  CHECK(ToVector<float>(first) == FloatList{22, 44});
}

TEST_CASE("a copy of an output keeps its values when it is only a view of what the host changes") {
  ProgramBuilder builder;
  const Value x = builder.Input("x", DataType::kFloat32, {1});
  const Value w = builder.Parameter("w", MakeTensor<float>({1}, {2}));
  for (const Value& value : {x, w}) {
    builder.Output(builder.Op("reshape2", {{"X", value}}, {{"shape", 1}}));
  }
  Predictor predictor(builder.Build());
  DenseTensor& weight = predictor.MutableWeight("w");
  const std::vector<DenseTensor> first = predictor.Run({{"x", MakeTensor<float>({1}, {1})}});
  *predictor.Input(0).mutable_data<float>() = 10;
  *weight.data<float>() = 20;
  CHECK(ToVector<float>(predictor.Run()[0]) == FloatList{10});
  CHECK(ToVector<float>(first[0]) == FloatList{1});
  CHECK(ToVector<float>(first[1]) == FloatList{2});
}

TEST_CASE("writing to an output changes neither the model nor another output") {
  ProgramBuilder builder;
  const Value x = builder.Input("x", DataType::kFloat32, {1});
  const Value w = builder.Parameter("w", MakeTensor<float>({1}, {2}));
  const Value sum = x + w;
  for (const Value& value : {w, w * 3, sum, Reshape(sum, {1, 1})}) builder.Output(value);
  Predictor predictor(builder.Build(), {.optimize = GENERATE(true, false)});
  Predictor clone = predictor.Clone();
  for (Predictor* next : {&predictor, &predictor, &clone}) {
    FloatList seen;
    for (DenseTensor output : next->Run({{"x", MakeTensor<float>({1}, {1})}})) {
      seen.push_back(std::exchange(*output.data<float>(), -1));
    }
    CHECK(seen == FloatList{2, 6, 3, 3});
  }
}

TEST_CASE("a model taken from a predictor does not follow later changes of its weights") {
  Predictor predictor(Small());
  if (GENERATE(false, true)) predictor.MutableWeight("w");
  const Model model = predictor.ToModel();
  predictor.MutableWeight("w").data<float>()[0] = 0;
  CHECK(ToVector<float>(model.weights.at("w")) == FloatList{10, 20});
}

TEST_CASE("a program may not write the lists that hold the inputs and outputs") {
  Model model = Small();
  const std::string list = GENERATE("@feed", "@fetch");
  model.program.blocks[0].ops.push_back({"test_add_one", {}, {{"Out", {list}}}});
  CHECK_THROWS_WITH(Predictor(model), Says("is reserved"));
}

TEST_CASE("a block or a column cannot be given as a tensor, which the verifier could not check") {
  Model model{.weights = {{"yes", MakeTensor<bool>({1}, {true})},
                          {"number", MakeTensor<int32_t>({1}, {0})}}};
  std::vector<OpDesc>& ops = model.program.blocks[0].ops;
  model.program.AddFetch("yes", 0);
  SECTION("block") {
    ops.push_back({"while", {{"Condition", {"yes"}}, {"sub_block", {"number"}}}});
    CHECK_THROWS_WITH(Predictor(model), Says("a block cannot be given as a tensor"));
  }
  SECTION("column") {
    ops.back().inputs["col"] = {"number"};
    CHECK_THROWS_WITH(Predictor(model), Says("column of a fetch op cannot be a tensor"));
  }
}

TEST_CASE("a step that keeps thousands of results, as a loop can, takes no more at each run") {
  constexpr int kResults = 2000;
  constexpr int kBytes = 256;
  CPUContext device({.threads = 1});
  Arena arena(kResults * kBytes * 5 / 4);
  arena.Attach(device);
  Arena::Leases leases;
  const auto run = [&] {
    std::vector<DenseTensor> results(kResults, DenseTensor(DataType::kUInt8, {kBytes}));
    for (auto& result : results) {
      arena.Serve(&leases);
      device.Alloc(&result);
    }
  };
  for (int i = 0; i < 20; ++i) CHECK_NOTHROW(run());
}

TEST_CASE("an intermediate can be read only if it was kept") {
  std::string sum;
  const Model model = Small(&sum);
  Predictor forgetful(model);
  RunOn(forgetful, {1, 2}, {1, 2});
  CHECK_THROWS_WITH(forgetful.GetTensor(sum), Says("keep"));

  Predictor keeper(model, {.keep = {sum}});
  RunOn(keeper, {1, 2}, {1, 2});
  CHECK(ToVector<float>(keeper.GetTensor(sum)) == FloatList{11, 22});
  CHECK_THROWS(RunOn(keeper, {2}, {1, 2}));
  CHECK_FALSE(keeper.GetTensor(sum).initialized());
  CHECK_THROWS_WITH(Predictor(model, {.keep = {"nothing"}}), Says("cannot keep 'nothing'"));
}

TEST_CASE("a changed weight takes effect although it was folded, and only in its own predictor") {
  Predictor original(Small());
  Predictor changed = original.Clone();
  DenseTensor& w = changed.MutableWeight("w");
  w.data<float>()[0] = 0;
  CHECK(RunOn(changed, {1, 2}, {1, 2}) == FloatList{2, 44});
  Predictor clone = changed.Clone();
  w.data<float>()[1] = 0;
  CHECK(RunOn(changed, {1, 2}, {1, 2}) == FloatList{2, 4});
  CHECK(RunOn(clone, {1, 2}, {1, 2}) == FloatList{2, 44});
  CHECK(RunOn(original, {1, 2}, {1, 2}) == FloatList{22, 44});
}

TEST_CASE("kernels are prepared again only when shapes change") {
  Predictor predictor(
      OfVector([](auto& b, const Value& x) { return b.Op("test_view", {{"X", x}}); }));
  prepared = 0;
  for (const int64_t size : {1, 1, 1, 2, 2}) RunOn(predictor, {size}, FloatList(size));
  CHECK(prepared == 2);
}

TEST_CASE("a user's op is neither folded nor removed") {
  Predictor predictor(OfVector([](auto& b, const Value& x) {
    b.Op("test_view", {{"X", b.Parameter("c", MakeTensor<float>({1}, {1}))}});
    return x;
  }));
  side_effects = 0;
  for (int run = 0; run < 3; ++run) RunOn(predictor, {1}, {0});
  CHECK(side_effects == 3);
}

TEST_CASE("memory that an op shares on its own is not reused under it") {
  Predictor predictor(OfVector([](auto& b, const Value& x) {
                        const Value view = b.Op("test_view", {{"X", x + 1}});
                        return view + (x * 10) * 10;
                      }),
                      {.optimize = false});
  for (int run = 0; run < 2; ++run) CHECK(RunOn(predictor, {1}, {1}) == FloatList{102});
}

TEST_CASE("a weight that an op updates belongs to one predictor") {
  Model model{
      .weights = {{"count", MakeTensor<float>({1}, {0})}, {"other", MakeTensor<float>({1}, {0})}}};
  model.program.blocks[0].ops.push_back({"test_add_one", {{"X", {"count"}}}, {{"Out", {"count"}}}});
  model.program.AddFetch("count", 0);
  Predictor predictor(model);
  const DenseTensor first = predictor.Run()[0];
  CHECK(ToVector<float>(predictor.Run()[0]) == FloatList{2});
  CHECK(ToVector<float>(first) == FloatList{1});
  CHECK(ToVector<float>(predictor.Clone().Run()[0]) == FloatList{1});
  predictor.MutableWeight("other");  // which compiles the model again
  CHECK(ToVector<float>(predictor.Run()[0]) == FloatList{3});
}

TEST_CASE("a chain needs two slots however long it is, and the limit is enforced") {
  const Model chain = OfVector([](auto&, Value x) {
    for (int i = 0; i < 50; ++i) x = x + 1;
    return x;
  });
  Predictor predictor(chain, {.optimize = false, .limits = {.max_activation_bytes = 8000}});
  CHECK(RunOn(predictor, {1000}, FloatList(1000)) == FloatList(1000, 50));
  CHECK_THROWS_WITH(RunOn(predictor, {1001}, FloatList(1001)), Says("the limit is 8000"));
  CHECK(RunOn(predictor, {1}, {0}) == FloatList{50});
}

TEST_CASE("using one predictor from two threads is an error") {
  Predictor predictor(
      OfVector([](auto& b, const Value& x) { return b.Op("test_wait", {{"X", x}}); }));
  auto first = std::async(std::launch::async, [&] { return RunOn(predictor, {1}, {7}); });
  entered.get_future().wait();
  CHECK_THROWS_WITH(RunOn(predictor, {1}, {8}), Says("in use by another thread"));
  CHECK_THROWS_WITH(predictor.Input("x"), Says("in use by another thread"));
  CHECK_THROWS_WITH(predictor.Output(0), Says("in use by another thread"));
  may_leave.set_value();
  CHECK(first.get() == FloatList{7});
}

TEST_CASE("16 clones with different shapes give the serial results") {
  constexpr int kClones = 16;
  Predictor predictor(kDigits, {.threads = 2});
  const std::string name = predictor.inputs()[0].name;
  std::vector<DenseTensor> inputs;
  std::vector<FloatList> serial;
  for (int64_t batch = 1; batch <= kClones; ++batch) {
    FloatList pixels(batch * 8 * 64);
    for (size_t i = 0; i < pixels.size(); ++i)
      pixels[i] = static_cast<float>((i * batch) % 17) / 16;
    inputs.push_back(MakeTensor({batch * 8, 1, 8, 8}, pixels));
    serial.push_back(ToVector<float>(predictor.Run({{name, inputs.back()}})[0]));
  }
  std::vector<std::future<bool>> agreed;
  for (int i = 0; i < kClones; ++i) {
    agreed.push_back(std::async(std::launch::async, [&, i] {
      Predictor clone = predictor.Clone();
      bool same = true;
      for (int run = 0; run < 4; ++run) {
        const int which = (i + run) % kClones;
        same &= ToVector<float>(clone.Run({{name, inputs[which]}})[0]) == serial[which];
      }
      return same;
    }));
  }
  for (auto& result : agreed) CHECK(result.get());
}

TEST_CASE("folding cannot be used to get round the memory limit") {
  ProgramBuilder builder;
  Value grown = builder.Parameter("seed", MakeTensor<float>({1}, {0}));
  for (int i = 0; i < 12; ++i) grown = builder.Op("tile", {{"X", grown}}, {{"repeat_times", 16}});
  builder.Output(grown);
  Predictor predictor(builder.Build(), {.limits = {.max_activation_bytes = 1 << 20}});
  CHECK_THROWS_WITH(predictor.Run(), Says("the limit is"));
}
