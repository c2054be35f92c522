// Living in a host: being interrupted, and giving the same answer twice.

#include <future>
#include <random>
#include <set>
#include <thread>

#include "api/c/scull.h"
#include "api/scull.h"
#include "tests/api/endless_loop.h"

namespace scull::testing {
namespace {

using namespace std::chrono_literals;

constexpr const char* kDigits = "examples/digits/model";

template <typename Future>
void RepeatUntil(const Future& done, const std::function<void()>& action) {
  while (done.wait_for(1ms) != std::future_status::ready) action();
}

TEST_CASE("another thread can cancel a run, and the predictor stays usable") {
  Predictor predictor = Predictor::FromMemory(kLoop, {}, {.limits = kEndless});
  auto status = std::async(std::launch::async, [&] { return RunLoop(predictor, true); });
  RepeatUntil(status, [&] { predictor.Cancel(); });
  CHECK(status.get() == SCULL_CANCELLED);
  predictor.Cancel();
  CHECK(RunLoop(predictor, false) == 0);
}

TEST_CASE("a time limit ends a run, also a clone's") {
  Predictor predictor = Predictor::FromMemory(kLoop, {}, {.limits = kEndless});
  predictor.SetTimeLimit(10ms);
  Predictor clone = predictor.Clone();
  CHECK(RunLoop(clone, true) == SCULL_DEADLINE_EXCEEDED);
  CHECK_THROWS_WITH(clone.Run(), "the run passed its time limit of 0.01 seconds");
  clone.SetTimeLimit(0s);
  CHECK(RunLoop(clone, false) == 0);
  CHECK_THROWS_WITH(clone.SetTimeLimit(-1s), Says("0 or more seconds"));
}

TEST_CASE("the host is asked before each op whether to go on") {
  Predictor predictor(kDigits);
  predictor.Input(0) = ReadNpy("examples/digits/images.npy");
  const Profile profile = predictor.RunWithProfile();
  const FloatList answer = ToVector<float>(predictor.Output(0));
  for (size_t ops = 0; ops < profile.size(); ++ops) {
    predictor.SetCancelCheck([left = ops]() mutable { return left-- == 0; });
    CHECK_THROWS_WITH(predictor.Run(), "the run was cancelled");
    predictor.SetCancelCheck(nullptr);
    CHECK(ToVector<float>(predictor.Run()[0]) == answer);
  }
}

TEST_CASE("the C interface has limits, a time limit, cancelling and shrinking") {
  const bool go = true;
  const int64_t one = 1;
  const scull_tensor input{SCULL_BOOL, 1, &one, &go, 1};
  const auto open = [&](const scull_options& options) {
    scull_predictor* predictor = nullptr;
    REQUIRE(scull_predictor_from_memory_with(kLoop.data(), kLoop.size(), nullptr, 0, &options,
                                             &predictor) == SCULL_OK);
    REQUIRE(scull_predictor_set_input(predictor, "go", &input) == SCULL_OK);
    return std::shared_ptr<scull_predictor>(predictor, scull_predictor_free);
  };
  CHECK(scull_predictor_run(open({.size = sizeof(scull_options), .max_loop_passes = 7}).get()) ==
        8);
  CHECK_THAT(scull_last_error(), Says("limit of 7 passes"));

  const auto endless = open({.size = sizeof(scull_options), .max_loop_passes = INT64_MAX});
  auto status = std::async(std::launch::async, scull_predictor_run, endless.get());
  RepeatUntil(status, [&] { scull_predictor_cancel(endless.get()); });
  CHECK(status.get() == SCULL_CANCELLED);
  CHECK(scull_predictor_set_time_limit(endless.get(), 0.001) == SCULL_OK);
  CHECK(scull_predictor_run(endless.get()) == SCULL_DEADLINE_EXCEEDED);
  CHECK(scull_predictor_shrink_memory(endless.get()) == SCULL_OK);
  CHECK(scull_predictor_trim_memory(endless.get()) == SCULL_OK);

  scull_predictor* none = nullptr;
  const scull_options unsized{};
  CHECK(scull_predictor_open_with(kDigits, &unsized, &none) != SCULL_OK);
  CHECK_THAT(scull_last_error(), Says("'size'"));
}

TEST_CASE("a model read from memory without a copy does not need the bytes again") {
  std::string program = ByteSource::File(StrCat(kDigits, "/inference.pdmodel")).ReadAll();
  std::string weights = ByteSource::File(StrCat(kDigits, "/inference.pdiparams")).ReadAll();
  const PredictorOptions options{.optimize = GENERATE(true, false)};
  Predictor predictor = Predictor::FromMemoryWithoutCopy(program, weights, options);
  std::ranges::fill(program, 0);
  std::ranges::fill(weights, 0);
  CHECK_THROWS_WITH(predictor.ToModel(), Says("without a copy"));
  CHECK_THROWS_WITH(predictor.MutableWeight(predictor.WeightNames()[0]), Says("without a copy"));
  const NamedTensors images = {{"image", ReadNpy("examples/digits/images.npy")}};
  CHECK(ToVector<float>(predictor.Clone().Run(images)[0]) ==
        ToVector<float>(Predictor(kDigits, options).Run(images)[0]));
}

TEST_CASE("a separable block gives the same bits at every run, whichever thread is quicker") {
  std::mt19937 random(1);
  const auto noise = [&](const DDim& dims) {
    FloatList values(dims.Product());
    for (float& value : values) value = std::normal_distribution<float>()(random);
    return MakeTensor(dims, values);
  };
  const int64_t channels = GENERATE(8, 400);
  ProgramBuilder builder;
  Value y = builder.Input("x", DataType::kFloat32, {1, channels, -1, -1});
  for (const DDim& shape : {DDim{48, channels, 1, 1}, DDim{48, 1, 3, 3}, DDim{8, 48, 1, 1}}) {
    const Value filter = builder.Parameter(ToString(shape), noise(shape));
    const int padding = static_cast<int>(shape[2]) / 2;
    y = builder.Op("conv2d", {{"Input", y}, {"Filter", filter}},
                   {{"paddings", {padding, padding}}, {"groups", padding > 0 ? 48 : 1}});
  }
  builder.Output(y);
  Predictor predictor(builder.Build(), {.threads = GENERATE(2, 5)});
  predictor.Input(0) = noise({1, channels, 80, channels == 8 ? 161 : 41});
  std::set<FloatList> results;
  for (int run = 0; run < 40; ++run) results.insert(ToVector<float>(predictor.Run()[0]));
  CHECK(results.size() == 1);
}

}  // namespace
}  // namespace scull::testing
