// What programs may rely on in Paddle Inference's C++ API. The tests run this against Scull, and
// tests/paddle/check_inference_cxx.py runs it against Paddle, with PADDLE_MAJOR defined.

#include <cstdio>
#include <fstream>
#include <sstream>
#include <thread>

#include "paddle_inference_api.h"

using namespace paddle_infer;

namespace {

using Floats = std::vector<float>;
using Shape = std::vector<int>;
using Names = std::vector<std::string>;
using LoD = std::vector<std::vector<size_t>>;

int checks = 0;
int failures = 0;

void Expect(bool holds, int line, const char* text) {
  ++checks;
  if (holds) return;
  ++failures;
  std::printf("FAILED at line %d: %s\n", line, text);
}

template <typename Body>
bool Throws(const Body& body) try {
  body();
  return false;
} catch (const std::exception&) {
  return true;
}

#define EXPECT(...) Expect((__VA_ARGS__), __LINE__, #__VA_ARGS__)
#define EXPECT_THROWS(...) Expect(Throws([&] { __VA_ARGS__; }), __LINE__, "throws " #__VA_ARGS__)

// tests/paddle/inference/write_models.py defines the models.
const std::string kModels = "tests/fixtures/cxx_inference/";

struct Format {
  std::string folder;
  std::string extension;
  std::string output_prefix;
  std::string output_suffix;

  std::string Program(const std::string& model) const { return folder + model + extension; }
  std::string Params(const std::string& model) const { return folder + model + ".pdiparams"; }
};
const Format kLegacy = {kModels + "legacy/", ".pdmodel", "save_infer_model/scale_", ".tmp_0"};
const Format kPir = {kModels + "pir/", ".json", "fetch_name_", ""};

Config Quiet(Config config) {
  config.DisableGpu();
  config.DisableMKLDNN();
  config.DisableGlogInfo();
  return config;
}

Config ConfigOf(const Format& format, const std::string& model) {
  return Quiet(Config(format.Program(model), format.Params(model)));
}

template <typename T>
void Set(Tensor& tensor, const Shape& shape, const std::vector<T>& values) {
  tensor.Reshape(shape);
  tensor.CopyFromCpu(values.data());
}

template <typename T = float>
std::vector<T> Values(const Tensor& tensor) {
  size_t count = 1;
  for (const int size : tensor.shape()) count *= size;
  std::vector<T> values(count);
  tensor.CopyToCpu(values.data());
  return values;
}

std::unique_ptr<Tensor> Output(Predictor& predictor, size_t index = 0) {
  return predictor.GetOutputHandle(predictor.GetOutputNames()[index]);
}

// The linear model gives x @ [[1, 10], [2, 20], [3, 30]], and ids + ids.
void Feed(Predictor& linear, float first = 1) {
  Set<float>(*linear.GetInputHandle("x"), {2, 3}, {first, 0, 0, 1, 1, 1});
  Set<int64_t>(*linear.GetInputHandle("ids"), {2}, {3, int64_t{1} << 40});
}

bool Works(Predictor& linear, float first = 1) {
  Feed(linear, first);
  return linear.Run() && Values(*Output(linear)) == Floats{first, first * 10, 6, 60} &&
         Values<int64_t>(*Output(linear, 1)) == std::vector<int64_t>{6, int64_t{1} << 41};
}

void CheckDescription(Predictor& linear, const Format& format) {
  const std::string y = format.output_prefix + "0" + format.output_suffix;
  const std::string doubled = format.output_prefix + "1" + format.output_suffix;
  EXPECT(linear.GetInputNames() == Names{"x", "ids"});
  EXPECT(linear.GetOutputNames() == Names{y, doubled});
  EXPECT(linear.GetInputTensorShape().at("x") == std::vector<int64_t>{-1, 3});
  EXPECT(linear.GetOutputTensorShape().at(y) == std::vector<int64_t>{-1, 2});
  if (&format == &kLegacy) {  // for PIR, Paddle calls everything FLOAT32
    EXPECT(linear.GetInputTypes().at("ids") == INT64);
    EXPECT(linear.GetOutputTypes().at(doubled) == INT64);
  }
  EXPECT(linear.GetExecStream() == nullptr);
  EXPECT_THROWS(linear.GetInputHandle("absent"));
  EXPECT_THROWS(linear.GetOutputHandle("absent"));
}

void CheckEarlyHandles(Predictor& linear) {
  const auto x = linear.GetInputHandle("x");
  const auto y = Output(linear);
  float value = 0;
  EXPECT(x->name() == "x" && y->name() == linear.GetOutputNames()[0]);
  EXPECT(x->shape() == Shape{0} && y->shape() == Shape{0} && x->lod().empty());
  EXPECT_THROWS(y->CopyToCpu(&value));
  EXPECT_THROWS(x->mutable_data<float>(PlaceType::kCPU));
  EXPECT_THROWS(y->Reshape({1, 2}));

  EXPECT(Works(linear));
  EXPECT(y->shape() == Shape{2, 2} && y->type() == FLOAT32 && y->place() == PlaceType::kCPU);
  Set<float>(*x, {3, 3}, {1, 0, 0, 0, 1, 0, 0, 0, 1});
  for (int run = 0; run < 2; ++run) {  // inputs keep their values
    EXPECT(linear.Run() && Values(*y) == Floats{1, 10, 2, 20, 3, 30});
  }
  EXPECT(Values(*x) == Floats{1, 0, 0, 0, 1, 0, 0, 0, 1});
  EXPECT(Values(*linear.GetOutputHandle("x")) == Values(*x));
  EXPECT(Values(*linear.GetOutputHandle("w")) == Floats{1, 10, 2, 20, 3, 30});

  Set<float>(*x, {0, 3}, {0});
  EXPECT(linear.Run() && y->shape() == Shape{0, 2});
}

void CheckMistakes(Predictor& linear) {
  const auto x = linear.GetInputHandle("x");
  EXPECT_THROWS(linear.Run());
  Feed(linear);
  EXPECT_THROWS(Set<float>(*x, {-1, 3}, {1, 2, 3}));
  x->Reshape({3, 2});
  EXPECT_THROWS(linear.Run());
  EXPECT(Works(linear));
  EXPECT_THROWS(Values<int32_t>(*Output(linear)));
}

void CheckPointers(Predictor& linear) {
  Feed(linear);
  const auto x = linear.GetInputHandle("x");
  const auto y = Output(linear);
  float* input = x->mutable_data<float>(PlaceType::kCPU);
  for (const float first : {2.F, 3.F}) {
    input[0] = first;
    linear.Run();
    PlaceType place = PlaceType::kUNK;
    int size = 0;
    const float* output = y->data<float>(&place, &size);
    EXPECT(place == PlaceType::kCPU &&
           Floats(output, output + size) == Floats{first, first * 10, 6, 60});
    EXPECT(y->mutable_data<float>(PlaceType::kCPU) == output);
  }

  Floats shared_input = {0, 0, 0};
  Floats shared_output = {0, 0, -1, -1};
  x->ShareExternalData(shared_input.data(), {1, 3}, PlaceType::kCPU);
  y->ShareExternalData(shared_output.data(), {2, 2}, PlaceType::kCPU);
  for (const float first : {4.F, 5.F}) {
    shared_input[0] = first;
    linear.Run();
    EXPECT(shared_output == Floats{first, first * 10, -1, -1});
    EXPECT(Values(*y) == Floats{first, first * 10});
  }
  // An output that outgrows the shared memory goes elsewhere.
  Set<float>(*x, {3, 3}, {1, 0, 0, 0, 1, 0, 0, 0, 1});
  EXPECT(linear.Run() && Values(*y) == Floats{1, 10, 2, 20, 3, 30});
  EXPECT(shared_output == Floats{5, 50, -1, -1});
}

void CheckShrinking(Predictor& linear) {
  const auto y = Output(linear);
  EXPECT(Works(linear));
  EXPECT(linear.TryShrinkMemory() == 0);
  EXPECT(Works(linear, 2));
  linear.ClearIntermediateTensor();
  EXPECT(Works(linear, 3));
  EXPECT(Values(*y) == Floats{3, 30, 6, 60});
}

void CheckSideBySide(Predictor& first, Predictor& second) {
  const auto serve = [](Predictor& predictor, float base) {
    bool works = true;
    for (int run = 0; run < 50; ++run) works &= Works(predictor, base + static_cast<float>(run));
    return works;
  };
  bool second_works = false;
  std::thread other([&] { second_works = serve(second, 100); });
  const bool first_works = serve(first, 0);
  other.join();
  EXPECT(first_works && second_works);
}

void CheckClones(const Format& format) {
  const auto original = CreatePredictor(ConfigOf(format, "linear"));
  Feed(*original);
  const auto clone = original->Clone();
  EXPECT(clone->GetInputHandle("x")->shape() == Shape{0});
  CheckSideBySide(*original, *clone);

  services::PredictorPool pool(ConfigOf(format, "linear"), 2);
#if PADDLE_MAJOR == 2
#define Retrieve Retrive
#endif
  EXPECT(pool.Retrieve(0) != pool.Retrieve(1));
  CheckSideBySide(*pool.Retrieve(0), *pool.Retrieve(1));
  EXPECT_THROWS(pool.Retrieve(2));
  EXPECT_THROWS(services::PredictorPool(ConfigOf(format, "linear"), 0));
}

// The model doubles an input of each type, in the order of DataType, and then multiplies the first
// by 8 to 11.
void CheckTypes(const Format& format) {
  const auto types = CreatePredictor(ConfigOf(format, "types"));
  const Names names = types->GetInputNames();
  EXPECT(names ==
         Names{"float32", "int64", "int32", "uint8", "int8", "float16", "bool", "float64"});
  const auto input = [&](DataType type) { return types->GetInputHandle(names[type]); };
  phi::dtype::float16 half;
  half.x = 0x3E00;  // 1.5
  const bool truths[] = {true, false};
  Set<float>(*input(FLOAT32), {1}, {0.25});
  Set<int64_t>(*input(INT64), {2}, {-1, 2});
  Set<int32_t>(*input(INT32), {2}, {-3, 4});
  Set<uint8_t>(*input(UINT8), {2}, {5, 100});
  Set<int8_t>(*input(INT8), {2}, {-7, 8});
  Set<phi::dtype::float16>(*input(FLOAT16), {1}, {half});
  input(BOOL)->Reshape({2});
  input(BOOL)->CopyFromCpu(truths);
  Set<double>(*input(FLOAT64), {1}, {0.75});
  EXPECT(types->Run());

  for (const DataType type : {FLOAT32, INT64, INT32, UINT8, INT8, FLOAT16, BOOL, FLOAT64}) {
    EXPECT(input(type)->type() == type && Output(*types, type)->type() == type);
  }
  EXPECT(Values<int64_t>(*Output(*types, INT64)) == std::vector<int64_t>{-2, 4});
  EXPECT(Values<int32_t>(*Output(*types, INT32)) == std::vector<int32_t>{-6, 8});
  EXPECT(Values<uint8_t>(*Output(*types, UINT8)) == std::vector<uint8_t>{10, 200});
  EXPECT(Values<int8_t>(*Output(*types, INT8)) == std::vector<int8_t>{-14, 16});
  EXPECT(Values<phi::dtype::float16>(*Output(*types, FLOAT16))[0].x == 0x4200);
  EXPECT(Values<double>(*Output(*types, FLOAT64)) == std::vector<double>{1.5});
  bool doubled[] = {false, true};
  Output(*types, BOOL)->CopyToCpu(doubled);
  EXPECT(doubled[0] && !doubled[1]);
  for (int i = 8; i < 12; ++i)
    EXPECT(Values(*Output(*types, i)) == Floats{0.25F * static_cast<float>(i)});
}

void CheckFormat(const Format& format) {
  const auto linear = [&] { return CreatePredictor(ConfigOf(format, "linear")); };
  CheckDescription(*linear(), format);
  CheckEarlyHandles(*linear());
  CheckMistakes(*linear());
  CheckPointers(*linear());
  CheckShrinking(*linear());
  CheckClones(format);
  CheckTypes(format);

  Config config = Quiet(Config());
  config.SetModel(format.Program("linear"), format.Params("linear"));
  config.SetCpuMathLibraryNumThreads(10);
  EXPECT(Works(*CreatePredictor(Config(config))));
  EXPECT_THROWS(config.EnableXpu(0, false, false, "", "int16", false, false));
  EXPECT_THROWS(CreatePredictor(ConfigOf(format, "absent")));
}

std::string Read(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

void CheckFromMemory() {
  Config config = Quiet(Config());
  {
    const std::string program = Read(kLegacy.Program("linear"));
    const std::string params = Read(kLegacy.Params("linear"));
    config.SetModelBuffer(program.data(), program.size(), params.data(), params.size());
  }
  const auto linear = CreatePredictor(config);
  EXPECT(Works(*linear) && Works(*linear->Clone()));
}

// The model, which is a folder in the oldest layout, gives each sequence's sum, and twice each row.
void CheckSequences() {
  const auto sequences = CreatePredictor(Quiet(Config(kModels + "sequences")));
  const auto rows = sequences->GetInputHandle("rows");
  rows->SetLoD({{0, 1, 3}});
  Set<float>(*rows, {3, 1}, {1, 2, 4});
  EXPECT(rows->lod() == LoD{{0, 1, 3}});
  EXPECT(sequences->Run() && Values(*Output(*sequences)) == Floats{1, 6});
  EXPECT(Output(*sequences)->lod().empty() && Output(*sequences, 1)->lod() == LoD{{0, 1, 3}});
  rows->SetLoD({{0, 2, 3}});
  EXPECT(sequences->Run() && Values(*Output(*sequences)) == Floats{3, 4});
}

void CheckPaddleTensors() {
  Floats values = {1, 2, 4};
  std::vector<paddle::PaddleTensor> inputs(1);
  inputs[0].shape = {3, 1};
  inputs[0].dtype = FLOAT32;
  inputs[0].lod = {{0, 1, 3}};
  inputs[0].data.Reset(values.data(), 12);
  std::vector<paddle::PaddleTensor> outputs;
  const auto old = paddle::CreatePaddlePredictor(Quiet(Config(kModels + "sequences")));
  EXPECT(old->Run(inputs, &outputs) && outputs.size() == 2);
  const paddle::PaddleTensor& twice = outputs.at(1);
  const auto* first = static_cast<const float*>(twice.data.data());
  EXPECT(twice.name == "save_infer_model/scale_1.tmp_2" && twice.dtype == FLOAT32);
  EXPECT(twice.shape == Shape{3, 1} && twice.lod == LoD{{0, 1, 3}} && twice.data.length() == 12);
  EXPECT(Floats(first, first + 3) == Floats{2, 4, 8});
}

}  // namespace

int main() try {
  CheckFormat(kLegacy);
#if PADDLE_MAJOR != 2
  CheckFormat(kPir);
  EXPECT(Works(*CreatePredictor(Quiet(Config(kPir.folder, "linear")))));
#endif
  CheckFromMemory();
  CheckSequences();
  CheckPaddleTensors();
  EXPECT(GetNumBytesOfDataType(INT64) == 8 && GetNumBytesOfDataType(UINT8) == 1);
  int major = 0, minor = 0, patch = 0;
  EXPECT(std::sscanf(GetVersion().c_str(), "version: %d.%d.%d\n", &major, &minor, &patch) == 3);
  std::printf("%d of %d checks failed\n", failures, checks);
  return failures == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::printf("FAILED after %d checks: %s\n", checks, error.what());
  return 1;
}
