// A device keeps plans and memory from one run to the next. No result may show it.

#include <set>

#include "tests/devices/device_testing.h"

namespace scull::testing {
namespace {

constexpr int kRuns = 4;

std::vector<OpDesc> Chain(const std::string& from, const std::string& to,
                          std::vector<OpDesc> before = {}) {
  for (int i = 0; i < 5; ++i) {
    before.push_back(Unary(i % 2 == 0 ? "sin" : "exp", i == 0 ? from : StrCat(to, i),
                           i == 4 ? to : StrCat(to, i + 1)));
  }
  return before;
}

void CompareRuns(const Model& model, int runs, const auto& draw_feeds) {
  Predictor device(model, {.place = Device()}), plain(model, {.optimize = false});
  for (int run = 0; run < runs; ++run) {
    INFO("run " << run);
    const NamedTensors feeds = draw_feeds(run);
    CHECK(Distance(device.Run(feeds)[0], plain.Run(feeds)[0]) < kTolerance);
  }
}

TEST_CASE("shapes may take turns, and a larger one may come late") {
  const Model model = MakeModel(
      {"x"},
      Chain("c", "out",
            {Conv("x", "w", "a", {{"strides", {2, 2}}}),
             Binary("elementwise_add", "a", "bias", "b", {{"axis", 1}}), Unary("relu", "b", "c")}),
      {{"w", Noise({16, 8, 3, 3}, 0.1F)}, {"bias", Noise({16})}});
  CompareRuns(model, 4 * kRuns, [](int run) {
    return NamedTensors{{"x", Noise({1, 8, 9, run == 2 * kRuns ? 300 : 10 + run % 2 * 7})}};
  });
}

TEST_CASE("a value that the host reads from the device is read in every run") {
  std::vector<OpDesc> ops = Chain("x", "a");
  ops.push_back({"scale", {{"X", {"a"}}, {"ScaleTensor", {"factor"}}}, {{"Out", {"b"}}}});
  CompareRuns(MakeModel({"x", "factor"}, Chain("b", "out", ops)), kRuns,
              [](int) { return NamedTensors{{"x", Noise({100})}, {"factor", Noise({1})}}; });
}

TEST_CASE("a small result of the CPU's may differ from run to run") {
  std::vector<OpDesc> ops = Chain("x", "a");
  ops.push_back({"kthvalue",
                 {{"X", {"a"}}},
                 {{"Out", {"least"}}, {"Indices", {"where"}}},
                 {{"k", 1}, {"keepdim", true}}});
  ops.push_back(Binary("elementwise_sub", "a", "least", "b"));
  const DenseTensor usual = Noise({100});
  CompareRuns(MakeModel({"x"}, Chain("b", "out", ops)), 2 * kRuns, [&](int run) {
    return NamedTensors{{"x", run < 2 * kRuns - 3 ? usual : Noise({100})}};
  });
}

TEST_CASE("sizes that the host works out reach the device") {
  const Model model =
      MakeModel({"x"}, Chain("a", "out",
                             {{"shape", {{"Input", {"x"}}}, {{"Out", {"sizes"}}}},
                              Unary("cast", "sizes", "real", {{"out_dtype", DataType::kFloat32}}),
                              Binary("elementwise_div", "x", "real", "a")}));
  CompareRuns(model, 3 * kRuns,
              [](int run) { return NamedTensors{{"x", Noise({40 + run / kRuns % 2, 2})}}; });
}

TEST_CASE("random ops draw anew in every run") {
  std::vector<OpDesc> ops = Chain("x", "a");
  ops.push_back({"uniform_random", {}, {{"Out", {"noise"}}}, {{"shape", LongList{100}}}});
  ops.push_back(Binary("elementwise_add", "a", "noise", "b"));
  Predictor predictor(MakeModel({"x"}, Chain("b", "out", ops)), {.place = Device()});
  predictor.Input(0) = Noise({100});
  std::set<std::vector<float>> results;
  for (int run = 0; run < kRuns; ++run) results.insert(ToVector<float>(predictor.Run()[0]));
  CHECK(results.size() == kRuns);
}

TEST_CASE("a bad index fails a later run, and that run alone") {
  const OpDesc gather{"gather", {{"X", {"x"}}, {"Index", {"ids"}}}, {{"Out", {"a"}}}};
  const Model model = MakeModel({"x", "ids"}, Chain("a", "out", {gather}));
  Predictor device(model, {.place = Device()});
  const NamedTensors feeds{{"x", Noise({3, 50})}, {"ids", MakeTensor<int64_t>({1}, {2})}};
  for (int run = 0; run < kRuns; ++run) device.Run(feeds);
  CHECK_THROWS_WITH(device.Run({{"ids", MakeTensor<int64_t>({1}, {7})}}),
                    Says("is 7, outside [0, 3)"));
  CHECK(Distance(device.Run(feeds)[0], Predictor(model).Run(feeds)[0]) < kTolerance);
}

TEST_CASE("a run may be cancelled at any step") {
  const Model model = MakeModel({"x"}, Chain("x", "out"));
  const NamedTensors feeds{{"x", Noise({100})}};
  const int checks = GENERATE(range(1, 7));
  Predictor device(model, {.place = Device()});
  for (int run = 0; run < kRuns; ++run) {
    device.SetCancelCheck([left = checks]() mutable { return --left == 0; });
    try {
      device.Run(feeds);
    } catch (const Error& error) {
      CHECK(error.code() == StatusCode::kCancelled);
    }
    device.SetCancelCheck({});
    CHECK(Distance(device.Run(feeds)[0], Predictor(model).Run(feeds)[0]) < kTolerance);
  }
}

TEST_CASE("outputs that stay on the device keep their values, and may be the next inputs") {
  const Model model = MakeModel({"x"}, Chain("x", "out"));
  Predictor device(model, {.place = Device()}, {.outputs_on_device = true}), plain(model);
  std::vector<DenseTensor> got{Noise({100})}, want = got;
  for (int run = 0; run < kRuns; ++run) {
    got.push_back(device.Run({{"x", got.back()}})[0]);
    want.push_back(plain.Run({{"x", want.back()}})[0]);
    if (run == kRuns / 2) device.ShrinkMemory();
  }
  CHECK(got.back().place() == Device());
  for (size_t i = 0; i < got.size(); ++i) CHECK(Distance(got[i], want[i]) < kTolerance);
}

}  // namespace
}  // namespace scull::testing
