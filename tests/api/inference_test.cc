// What inference_contract.cc cannot hold against Paddle: the calls that its wheels do not export,
// and where Scull differs.

#include <malloc.h>

#include "api/inference/paddle_inference_api.h"
#include "api/predictor.h"
#include "framework/core/log.h"
#include "tests/testing.h"

using namespace paddle_infer;
using paddle::PaddleTensor;
using scull::testing::ThreadCount;

namespace {

using Floats = std::vector<float>;

// Gives x @ [[1, 10], [2, 20], [3, 30]], and ids + ids.
const std::string kLinear = "tests/fixtures/cxx_inference/legacy/linear";

Config Linear() { return Config(kLinear + ".pdmodel", kLinear + ".pdiparams"); }

template <typename T>
void Set(Tensor& tensor, const std::vector<int>& shape, const std::vector<T>& values) {
  tensor.Reshape(shape);
  tensor.CopyFromCpu(values.data());
}

Floats RunOnOnes(Predictor& linear) {
  Set<float>(*linear.GetInputHandle("x"), {1, 3}, {1, 1, 1});
  Set<int64_t>(*linear.GetInputHandle("ids"), {1}, {0});
  linear.Run();
  Floats y(2);
  linear.GetOutputHandle(linear.GetOutputNames()[0])->CopyToCpu(y.data());
  return y;
}

const std::string kDigits = "examples/digits/model";

void ReadBlankDigits(Predictor& digits, int count) {
  Set(*digits.GetInputHandle(digits.GetInputNames()[0]), {count, 1, 8, 8},
      Floats(size_t{64} * count));
  digits.Run();
}

template <typename T>
PaddleTensor Lend(const char* name, const std::vector<int>& shape, std::vector<T>& values) {
  return {
      name, shape, {values.data(), values.size() * sizeof(T)}, scull_detail::TypeOf(values.data())};
}

Floats ValuesOf(const PaddleTensor& tensor) {
  const auto* first = static_cast<const float*>(tensor.data.data());
  return {first, first + tensor.data.length() / sizeof(float)};
}

}  // namespace

TEST_CASE("a model is named in any of Paddle's ways") {
  Config files;
  files.SetModelBuffer("junk", 4, nullptr, 0);
  files.SetProgFile(kLinear + ".pdmodel");
  CHECK(!files.model_from_memory());
  files.SetParamsFile(kLinear + ".pdiparams");
  CHECK(RunOnOnes(*CreatePredictor(files)) == Floats{6, 60});
  CHECK(RunOnOnes(*CreatePredictor(files)) == Floats{6, 60});  // Paddle takes a config only once
  CHECK(CreatePredictor(Config("examples/digits/model", "inference"))->GetInputNames().size() == 1);

  Config folder;  // as the demos do when they are given a folder
  folder.SetModel("examples/digits/model");
  folder.SetModel("", "");
  CHECK(CreatePredictor(folder)->GetInputNames().size() == 1);

  files.SetParamsFile("absent.pdiparams");
  CHECK_THROWS_WITH(CreatePredictor(files), Says("absent.pdiparams"));
  files.PartiallyRelease();
  CHECK_THROWS_WITH(CreatePredictor(files), Says("names no model"));
  folder.SetInValid();
  CHECK_THROWS_WITH(CreatePredictor(folder), Says("marked invalid"));
}

TEST_CASE("threads and devices reach the predictor, and a device that is missing is an error") {
  Config config = Linear();
  CHECK_THAT(config.Summary(), Says("device: cpu\nthreads: 1\n"));
  config.SetCpuMathLibraryNumThreads(0);
  CHECK_THAT(config.Summary(), Says("threads: 1\n"));
  config.SetCpuMathLibraryNumThreads(3);
  config.EnableUseGpu(100, 99, PrecisionType::kHalf);
  CHECK_THAT(config.Summary(), Says("device: cuda:99\nthreads: 3\nallow_tf32: true"));
  CHECK_THROWS_WITH(CreatePredictor(config), Says("cuda"));
  CHECK_THROWS_WITH(CreatePaddlePredictor(config.ToNativeConfig()), Says("cuda"));
  config.DisableGpu();
  CHECK(RunOnOnes(*CreatePredictor(config)) == Floats{6, 60});

  CHECK_THROWS_WITH(config.EnableXpu(), Says("cannot use xpu"));
  CHECK_THROWS_WITH(config.EnableIpu(), Says("cannot use ipu"));
  CHECK_THROWS_WITH(config.EnableDlnne(), Says("cannot use dlnne"));
  CHECK_THROWS_WITH(config.EnableCustomDevice("mlu"), Says("cannot use mlu"));
}

TEST_CASE("a run starts as many workers as the native interface does for that number of threads") {
  scull::Predictor native(kDigits, {.threads = 10});
  native.Input(0) = scull::MakeTensor({500, 1, 8, 8}, Floats(32000));
  native.Run();  // a sanitizer starts a thread of its own with the first
  scull::Predictor clone = native.Clone();
  const int64_t at_first = ThreadCount();
  clone.Run({{native.inputs()[0].name, native.Input(0)}});
  const int64_t workers = ThreadCount() - at_first;

  Config config(kDigits);
  Predictor by_default(config);
  ReadBlankDigits(by_default, 500);
  CHECK(ThreadCount() == at_first + workers);
  config.SetCpuMathLibraryNumThreads(10);
  Predictor with_ten(config);
  ReadBlankDigits(with_ten, 500);
  CHECK(ThreadCount() == at_first + 2 * workers);
}

#if defined(__GLIBC__) && !defined(SCULL_SANITIZER)
TEST_CASE("TryShrinkMemory gives back what one large input took") {
  const auto heap_bytes = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  Predictor digits{Config(kDigits)};
  ReadBlankDigits(digits, 4000);
  ReadBlankDigits(digits, 1);
  const size_t before = heap_bytes();
  for (int run = 0; run < 10; ++run) {
    ReadBlankDigits(digits, 1);
    digits.TryShrinkMemory();
  }
  CHECK(heap_bytes() + (1 << 20) < before);
}
#endif

TEST_CASE("hints are read back, and change no result") {
  Config config = Linear();
  config.EnableMKLDNN();
  config.EnableMkldnnBfloat16();
  config.EnableMkldnnInt8();
  config.EnableTensorRtEngine(1 << 20, 1, 3, Config::Precision::kInt8, false, false);
  config.EnableONNXRuntime();
  config.Exp_SparseConvUsingBuffer({{3, 3, 3}}, {{1, 1, 1}});
  config.SwitchIrOptim(false);
  config.pass_builder()->AppendPass("b");
  config.pass_builder()->InsertPass(0, "a");
  config.pass_builder()->InsertPass(50, "c");
  config.pass_builder()->DeletePass(50);
  config.DeletePass("b");
  config.SetApplyOptim(false);
  config.SetXpuConfig({.l3_size = 64});
  config.SetXpuDeviceId(2);
  const Config copy = config;
  CHECK((copy.xpu_config().l3_size == 64 && copy.xpu_device_id() == 2 && !copy.use_xpu()));
  CHECK((copy.ipu_device_num() == 1 && !copy.enable_custom_device_mixed()));
  CHECK((copy.onednn_enabled() && copy.tensorrt_engine_enabled() && !copy.ir_optim()));
  CHECK(copy.pass_builder()->AllPasses() == std::vector<std::string>{"a", "c"});
  CHECK(RunOnOnes(*CreatePredictor(copy)) == Floats{6, 60});
}

TEST_CASE("handles and clones outlive their predictor") {
  auto original = CreatePredictor(Linear());
  const auto clone = original->Clone();
  const auto y = original->GetOutputHandle(original->GetOutputNames()[0]);
  RunOnOnes(*original);
  original->ClearIntermediateTensor();
  original->TryShrinkMemory();
  original.reset();
  Floats values(2);
  bool is_done = false;
  const CallbackFunc set_flag = [](void* flag) { *static_cast<bool*>(flag) = true; };
  y->CopyToCpuAsync(values.data(), set_flag, &is_done);
  CHECK((is_done && values == Floats{6, 60}));
  CHECK(RunOnOnes(*clone) == Floats{6, 60});
}

TEST_CASE("a weight can be set through an input handle, for that predictor alone") {
  Predictor linear(Linear());
  const auto clone = linear.Clone();
  Set<float>(*linear.GetInputHandle("w"), {3, 2}, {1, 0, 1, 0, 1, 5});
  CHECK(RunOnOnes(linear) == Floats{3, 5});
  CHECK(RunOnOnes(*clone) == Floats{6, 60});
}

TEST_CASE("a mistake with a handle names its cause") {
  Predictor linear(Linear());
  const auto x = linear.GetInputHandle("x");
  const float values[] = {7, 8, 9};
  CHECK(linear.GetInputHandle("ids")->type() == INT64);
  CHECK_THROWS_WITH(linear.GetInputHandle("z"), Says("inputs are 'x', 'ids'"));
  CHECK_THROWS_WITH(x->CopyFromCpu(values), Says("call Reshape"));
  CHECK_THROWS_WITH(x->ShareExternalData(values, {-1, 3}, PlaceType::kCPU), Says("shape"));
  CHECK_THROWS_WITH(x->ShareExternalData(values, {1, 3}, PlaceType::kXPU), Says("kCPU or kGPU"));

  x->ShareExternalData(values, {1, 3}, PlaceType::kCPU);
  CHECK(RunOnOnes(linear) == Floats{6, 60});
  CHECK(values[0] == 7);  // copying in leaves shared memory alone
  CHECK_THROWS_WITH(x->CopyFromCpu<float>(nullptr), Says("null pointer"));
  Set<double>(*x, {1, 3}, {1, 1, 1});
  CHECK_THROWS_WITH(linear.Run(), Says("float64"));
  CHECK(linear.GetOutputHandle(linear.GetOutputNames()[0])->shape() == std::vector{0});
}

TEST_CASE("memory that an output does not fit is left alone, with a warning") {
  Predictor linear(Linear());
  int32_t memory[] = {-1, -1};
  linear.GetOutputHandle(linear.GetOutputNames()[0])
      ->ShareExternalData(memory, {2}, PlaceType::kCPU);
  std::string warning;
  scull::SetWarningHandler([&](std::string_view message) { warning = message; });
  CHECK(RunOnOnes(linear) == Floats{6, 60});
  scull::SetWarningHandler({});
  CHECK_THAT(warning, Says("no longer goes to the memory"));
  CHECK(memory[0] == -1);
}

TEST_CASE("half-width reals convert") {
  CHECK(phi::dtype::float16(1.5F).x == 0x3E00);
  CHECK(phi::dtype::bfloat16(1.5F).x == 0x3FC0);
  CHECK(static_cast<float>(phi::dtype::float16(-3.F)) == -3);
  CHECK(static_cast<float>(phi::dtype::bfloat16(-3.F)) == -3);
  CHECK(GetNumBytesOfDataType(BFLOAT16) == 2);
}

TEST_CASE("the spellings from before Paddle 2 run") {
  paddle::AnalysisConfig config = Linear();
  Floats x = {1, 0, 0};
  std::vector<int64_t> ids = {4};
  std::vector<PaddleTensor> outputs;

  SECTION("with handles") {
    const auto linear = paddle::CreatePaddlePredictor(config);
    linear->GetInputTensor("x")->Reshape({1, 3});
    linear->GetInputTensor("x")->copy_from_cpu(x.data());
    Set(*linear->GetInputTensor("ids"), {1}, ids);
    CHECK(linear->ZeroCopyRun());
    linear->GetOutputTensor(linear->GetOutputNames()[0])->copy_to_cpu(x.data());
    CHECK(x == Floats{1, 10, 0});
  }
  SECTION("with tensors in order") {
    const auto linear =
        paddle::CreatePaddlePredictor<paddle::NativeConfig, paddle::PaddleEngineKind::kNative>(
            config.ToNativeConfig());
    CHECK(linear->Run({Lend("ids", {1, 3}, x), Lend("x", {1}, ids)}, &outputs));
    CHECK(ValuesOf(outputs.at(0)) == Floats{1, 10});
    CHECK_THROWS_WITH(linear->Run({Lend("", {1, 3}, x)}, &outputs), Says("number of inputs"));
    CHECK_THROWS_WITH(linear->Run({Lend("", {2, 3}, x), Lend("", {1}, ids)}, &outputs),
                      Says("has 12 bytes"));
    outputs[0].data.Reset(x.data(), 4);
    CHECK_THROWS_WITH(linear->Run({Lend("", {1, 3}, x), Lend("", {1}, ids)}, &outputs),
                      Says("cannot grow"));
  }
  SECTION("with tensors by name") {
    config.SwitchSpecifyInputNames();
    const auto linear = paddle::CreatePaddlePredictor(config)->Clone();
    CHECK(linear->Run({Lend("ids", {1}, ids), Lend("x", {1, 3}, x)}, &outputs));
    CHECK(ValuesOf(outputs.at(0)) == Floats{1, 10});
    CHECK_THROWS_WITH(linear->Run({Lend("x", {1, 3}, x), Lend("x", {1, 3}, x)}, &outputs),
                      Says("given twice"));
  }
}
