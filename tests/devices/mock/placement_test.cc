// What only the mock can show: where ops run, what is copied, and when the host waits.

#include <sys/wait.h>
#include <unistd.h>

#include "framework/core/cpu_context.h"
#include "framework/core/log.h"
#include "framework/formats/npy.h"
#include "framework/registry/kernel_function.h"
#include "framework/registry/op_builder.h"
#include "ops/rules.h"
#include "tests/devices/device_testing.h"
#include "tests/devices/mock/mock_context.h"

namespace scull::testing {
namespace {

constexpr Place kMock("mock");

template <typename T, typename Context>
void Halve(const Context& ctx, const DenseTensor& x, DenseTensor* out) {
  T* output = ctx.template Alloc<T>(out);
  for (int64_t i = 0; i < x.numel(); ++i) output[i] = x.data<T>()[i] / 2;
}

SCULL_PURE_OP(halve_on_host, "X / 2.").Input("X").Output("Out").Shape(SameAsX);
SCULL_REGISTER_KERNEL(halve_on_host, CPU, ALL_LAYOUT, Halve, float);

MockCounters CountersOf(const auto& action) {
  mock_counters() = {};
  action();
  return mock_counters();
}

std::string Places(Predictor& predictor) {
  std::string places;
  for (const OpTiming& op : predictor.RunWithProfile()) {
    places += StrCat(op.type, "@", op.place.kind(), " ");
  }
  return places;
}

// The system reports a bad address where a direct read would crash.
bool IsReadable(const void* address) {
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  const bool is_readable = write(ends[1], address, 1) == 1;
  close(ends[0]);
  close(ends[1]);
  return is_readable;
}

TEST_CASE("neither the host nor the mock can read the other's memory") {
  const DenseTensor host = MakeTensor<bool>({2}, {true, false});
  DenseTensor there = CopyTo(host, kMock);
  CHECK(IsReadable(host.raw_data()));
  CHECK_FALSE(IsReadable(there.raw_data()));

  const auto& device = static_cast<MockContext&>(*DeviceContextPool::Instance().Get(kMock));
  device.Launch(1, [theirs = host.raw_data(), own = there.data<bool>()](int64_t) {
    own[0] = IsReadable(theirs);
    own[1] = IsReadable(own);
  });
  CHECK(ToVector<bool>(there) == std::vector<bool>{false, true});
}

TEST_CASE("the mock reads a staging buffer only when its fence is waited for") {
  const DeviceContext& device = *DeviceContextPool::Instance().Get(kMock);
  DenseTensor tensor(DataType::kInt32, {1});
  const auto staging = device.NewStagingBuffer(4);
  int32_t& staged = *static_cast<int32_t*>(staging->data) = 1;
  const auto fence = device.Upload(device.Alloc(&tensor), &staged, 4);
  staged = 2;
  fence->Wait();
  staged = 3;
  CHECK(ToVector<int32_t>(tensor)[0] == 2);
}

TEST_CASE("a repeated run copies in, copies out, waits once and allocates nothing") {
  Predictor predictor("examples/digits/model", {.place = kMock, .optimize = GENERATE(false, true)});
  const DenseTensor images = predictor.Input(0) = ReadNpy("examples/digits/images.npy");
  predictor.Run();
  const MockCounters run = CountersOf([&] { predictor.Run(); });
  CHECK(run.launches > 5);
  CHECK(run.bytes_in == images.bytes());
  CHECK(run.copies_out == 1);
  CHECK(run.stalls == 1);
  CHECK(run.allocations == 0);
}

TEST_CASE("the libraries' plans are kept for shapes that come again, but not without end") {
  Predictor predictor(
      MakeModel({"x"}, {Binary("matmul_v2", "x", "w", "out")}, {{"w", Noise({1, 40})}}),
      {.place = kMock});
  const auto plans = [&](int64_t rows) {
    return CountersOf([&] { predictor.Run({{"x", Noise({rows, 1})}}); }).plans;
  };
  CHECK(plans(1) == 1);
  CHECK(plans(2) == 1);
  CHECK(plans(1) == 0);
  for (int64_t rows = 3; rows < 2100; ++rows) {
    plans(rows);
    if (rows % 1000 == 0) CHECK(plans(2) == 0);
  }
  CHECK(plans(1) == 1);
}

TEST_CASE("an op with no kernel for the device runs on the CPU, and the profile shows it") {
  Predictor predictor(MakeModel({"x"}, {Unary("scale", "x", "a", {{"bias", 1.0F}}),
                                        Unary("halve_on_host", "a", "b"),
                                        Unary("scale", "b", "out", {{"scale", 3.0F}})}),
                      {.place = kMock, .optimize = false});
  predictor.Input(0) = MakeTensor({100}, std::vector<float>(100, 5));
  CHECK(Places(predictor) == "feed@mock scale@mock halve_on_host@cpu scale@mock fetch@cpu ");
  const MockCounters run = CountersOf([&] { predictor.Run(); });
  CHECK(ToVector<float>(predictor.Output(0)) == std::vector<float>(100, 9));
  CHECK(run.copies_in == 2);
  CHECK(run.copies_out == 2);
}

TEST_CASE("a convolution that the library declines runs as a loop, with one warning") {
  const OpDesc conv{"conv2d",
                    {{"Input", {"x"}}, {"Filter", {"w"}}},
                    {{"Output", {"out"}}},
                    {{"dilations", {1, 65}}}};
  const Model model = MakeModel({"x"}, {conv}, {{"w", Noise({3, 2, 2, 2})}});
  const auto warnings = std::make_shared<std::vector<std::string>>();
  SetWarningHandler([warnings](std::string_view text) { warnings->emplace_back(text); });
  for (const bool optimize : {false, true}) {
    const NamedTensors feeds{{"x", Noise({1, 2, 5, 70})}};
    Predictor predictor(model, {.place = kMock, .optimize = optimize});
    CHECK(Distance(predictor.Run(feeds)[0], Predictor(model).Run(feeds)[0]) < 1e-5);
    CHECK(std::ranges::count(predictor.RunWithProfile(), "direct", &OpTiming::kernel) == 1);
  }
  SetWarningHandler({});
  REQUIRE(warnings->size() == 1);
  CHECK_THAT(warnings->front(), Says("library of mock:0 declined"));
}

TEST_CASE("shape arithmetic stays on the host, so nothing waits for it") {
  Predictor predictor(
      MakeModel({"x"}, {Unary("relu", "x", "a"),
                        {"shape", {{"Input", {"a"}}}, {{"Out", {"sizes"}}}},
                        Unary("flip", "sizes", "flipped", {{"axis", IntList{0}}}),
                        {"reshape2", {{"X", {"a"}}, {"Shape", {"flipped"}}}, {{"Out", {"b"}}}},
                        Unary("relu", "b", "out")}),
      {.place = kMock, .optimize = false});
  for (const int64_t rows : {7, 9}) {
    const MockCounters run = CountersOf([&] { predictor.Run({{"x", Noise({rows, 20})}}); });
    CHECK(predictor.Output(0).dims() == DDim{20, rows});
    CHECK(run.copies_out == 1);
    CHECK(run.stalls <= 2);  // the second is for buffers that the run freed after its last copy
  }
  CHECK_THAT(Places(predictor), Says("shape@cpu flip@cpu reshape2@mock"));
}

TEST_CASE("a long chain takes turns in two buffers") {
  std::vector<OpDesc> chain;
  for (int i = 0; i < 20; ++i) {
    chain.push_back(Unary("scale", i == 0 ? "x" : StrCat("t", i).c_str(),
                          i == 19 ? "out" : StrCat("t", i + 1).c_str(), {{"bias", 1.0F}}));
  }
  Predictor predictor(MakeModel({"x"}, chain), {.place = kMock, .optimize = false});
  predictor.Input(0) = MakeTensor({1000}, std::vector<float>(1000));
  CHECK(CountersOf([&] { predictor.Run(); }).allocations == 2);
  CHECK(ToVector<float>(predictor.Output(0)) == std::vector<float>(1000, 20));
}

TEST_CASE("a clone shares the weights that are on the device") {
  const OpDesc add{"elementwise_add", {{"X", {"x"}}, {"Y", {"w"}}}, {{"Out", {"out"}}}};
  const Predictor first(MakeModel({"x"}, {add}, {{"w", Noise({1000})}}), {.place = kMock});
  const NamedTensors feeds{{"x", Noise({1})}};
  CHECK(CountersOf([&] { first.Clone().Run(feeds); }).bytes_in == sizeof(float));
}

TEST_CASE("an input on another device is brought over") {
  Predictor predictor(MakeModel({"x"}, {Unary("relu", "x", "out")}), {.place = Place("mock", 1)});
  const DenseTensor input = CopyTo(MakeTensor<float>({2}, {-1, 2}), kMock);
  CHECK(ToVector<float>(predictor.Run({{"x", input}})[0]) == std::vector<float>{0, 2});
}

TEST_CASE("loading streams through a few buffers, and narrows before it copies") {
  constexpr int64_t kCount = 16 << 20;
  const TempFolder folder;
  Scope scope;
  DenseTensor& tensor = *scope.Var("w")->GetMutable<DenseTensor>();
  tensor = MakeTensor({kCount}, std::vector<float>(kCount, 3));
  AttributeMap attrs{{"file_path", folder / "w"}};
  OpRegistry::CreateOp("save", {{"X", {"w"}}}, {}, attrs)->Run(scope, CPUPlace());

  attrs["load_as_fp16"] = true;
  const auto load = OpRegistry::CreateOp("load", {}, {{"Out", {"w"}}}, attrs);
  const MockCounters loading = CountersOf([&] { load->Run(scope, kMock); });
  CHECK(tensor.place() == kMock);
  CHECK(loading.copies_in == 0);
  CHECK(loading.bytes_in == kCount * sizeof(float16));
  CHECK(loading.staging_bytes <= 16 << 20);
  CHECK(loading.most_uploads_in_flight > 1);
}

TEST_CASE("read_file stays on the CPU, and its bytes are copied when the device needs them") {
  const std::string path = "examples/digits/images.npy";
  const AttributeMap widen{{"in_dtype", DataType::kUInt8}, {"out_dtype", DataType::kInt32}};
  Predictor predictor(MakeModel({}, {{"read_file", {}, {{"Out", {"bytes"}}}, {{"filename", path}}},
                                     Unary("cast", "bytes", "out", widen)}),
                      {.place = kMock});
  CHECK(Places(predictor) == "read_file@cpu cast@mock fetch@cpu ");
  CHECK(ToVector<int32_t>(predictor.Output(0))[1] == 'N');
}

TEST_CASE("a device that the parent used is refused in a forked child") {
  Predictor predictor("examples/digits/model", {.place = kMock});
  const pid_t child = fork();
  if (child == 0) {
    const auto is_refused = [](const auto& action) {
      try {
        action();
      } catch (const Error& error) {
        return std::string_view(error.what()).find("forked") != std::string_view::npos;
      }
      return false;
    };
    const bool both =
        is_refused([&] { predictor.Run(); }) && is_refused([&] { predictor.Clone(); });
    predictor = Predictor("examples/digits/model");
    _exit(both ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

}  // namespace
}  // namespace scull::testing
