#include <algorithm>
#include <fstream>
#include <memory>
#include <sstream>

#include "api/inference/c/pd_inference_api.h"
#include "framework/core/log.h"
#include "tests/testing.h"

// The layouts and numbers that the C# and Go bindings repeat.
template <typename Array>
constexpr bool kIsSizeThenData =
    sizeof(Array) == 2 * sizeof(void*) && offsetof(Array, size) == 0 &&
    sizeof(Array::size) == sizeof(void*) && offsetof(Array, data) == sizeof(void*);
static_assert(kIsSizeThenData<PD_OneDimArrayInt32> && kIsSizeThenData<PD_OneDimArrayInt64>);
static_assert(kIsSizeThenData<PD_OneDimArraySize> && kIsSizeThenData<PD_OneDimArrayCstr>);
static_assert(kIsSizeThenData<PD_TwoDimArraySize> && kIsSizeThenData<PD_Cstr>);
static_assert(offsetof(PD_IOInfo, name) == 0 && offsetof(PD_IOInfo, shape) == sizeof(void*));
static_assert(offsetof(PD_IOInfo, dtype) == 2 * sizeof(void*) &&
              sizeof(PD_IOInfo) == 3 * sizeof(void*));
static_assert(offsetof(PD_IOInfos, size) == 0 && offsetof(PD_IOInfos, io_info) == sizeof(void*));
static_assert(sizeof(PD_Bool) == 1 && sizeof(PD_DataType) == 4);
static_assert(sizeof(PD_PlaceType) == 4 && sizeof(PD_PrecisionType) == 4);
static_assert(PD_DATA_UNK == -1 && PD_DATA_FLOAT32 == 0 && PD_DATA_INT32 == 1);
static_assert(PD_DATA_INT64 == 2 && PD_DATA_UINT8 == 3 && PD_DATA_INT8 == 4);
static_assert(PD_PLACE_UNK == -1 && PD_PLACE_CPU == 0 && PD_PLACE_GPU == 1 && PD_PLACE_XPU == 2);
static_assert(PD_PRECISION_FLOAT32 == 0 && PD_PRECISION_INT8 == 1 && PD_PRECISION_HALF == 2);

namespace {

using Floats = std::vector<float>;
using Names = std::vector<std::string>;

// inference_contract.cc says what these compute, and holds that against Paddle.
const std::string kModels = "tests/fixtures/cxx_inference/";

template <typename T>
std::shared_ptr<T> Own(T* pointer, void (*destroy)(T*)) {
  return {pointer, destroy};
}

std::shared_ptr<PD_Config> ConfigOf(const std::string& model) {
  const auto config = Own(PD_ConfigCreate(), PD_ConfigDestroy);
  PD_ConfigSetModel(config.get(), (kModels + model + ".json").c_str(),
                    (kModels + model + ".pdiparams").c_str());
  return config;
}

Names Take(PD_OneDimArrayCstr* array) {
  const auto owner = Own(array, PD_OneDimArrayCstrDestroy);
  return {array->data, array->data + array->size};
}

std::vector<int32_t> Take(PD_OneDimArrayInt32* array) {
  const auto owner = Own(array, PD_OneDimArrayInt32Destroy);
  return {array->data, array->data + array->size};
}

// A predictor and its handles.
class Model {
 public:
  explicit Model(PD_Predictor* predictor) : predictor_(Own(predictor, PD_PredictorDestroy)) {
    REQUIRE(predictor != nullptr);
    for (const std::string& name : Take(PD_PredictorGetInputNames(predictor))) {
      inputs_.push_back(Own(PD_PredictorGetInputHandle(predictor, name.c_str()), PD_TensorDestroy));
    }
    for (const std::string& name : Take(PD_PredictorGetOutputNames(predictor))) {
      outputs_.push_back(
          Own(PD_PredictorGetOutputHandle(predictor, name.c_str()), PD_TensorDestroy));
    }
  }
  explicit Model(const std::shared_ptr<PD_Config>& config)
      : Model(PD_PredictorCreate(config.get())) {}

  operator PD_Predictor*() const { return predictor_.get(); }
  PD_Tensor* Output(size_t index) const { return outputs_.at(index).get(); }
  PD_Tensor* Input(size_t index, std::vector<int32_t> shape = {}) const {
    if (!shape.empty()) PD_TensorReshape(inputs_.at(index).get(), shape.size(), shape.data());
    return inputs_.at(index).get();
  }

 private:
  std::shared_ptr<PD_Predictor> predictor_;
  std::vector<std::shared_ptr<PD_Tensor>> inputs_, outputs_;
};

void CheckLinear(const Model& linear) {
  const float x[] = {1, 1, 1};
  const int64_t id = int64_t{1} << 40;
  PD_TensorCopyFromCpuFloat(linear.Input(0, {1, 3}), x);
  PD_TensorCopyFromCpuInt64(linear.Input(1, {1}), &id);
  REQUIRE(PD_PredictorRun(linear));
  CHECK(PD_PredictorTryShrinkMemory(linear) == 0);
  PD_PredictorClearIntermediateTensor(linear);
  Floats y(2);
  int64_t doubled = 0;
  PD_TensorCopyToCpuFloat(linear.Output(0), y.data());
  PD_TensorCopyToCpuInt64(linear.Output(1), &doubled);
  CHECK(Take(PD_TensorGetShape(linear.Output(0))) == std::vector{1, 2});
  CHECK(y == Floats{6, 60});
  CHECK(doubled == 2 * id);
}

}  // namespace

TEST_CASE("a predictor describes itself, runs and is cloned") {
  const Model linear(ConfigOf("pir/linear"));
  CHECK((PD_PredictorGetInputNum(linear) == 2 && PD_PredictorGetOutputNum(linear) == 2));
  CHECK(Take(PD_PredictorGetInputNames(linear)) == Names{"x", "ids"});
  CHECK(PD_TensorGetName(linear.Output(1)) == std::string("fetch_name_1"));

  const auto inputs = Own(PD_PredictorGetInputInfos(linear), PD_IOInfosDestroy);
  const auto outputs = Own(PD_PredictorGetOutputInfos(linear), PD_IOInfosDestroy);
  REQUIRE((inputs->size == 2 && outputs->size == 2));
  const PD_IOInfo& x = *inputs->io_info[0];
  CHECK(std::string(x.name->data, x.name->size) == std::string("x\0", 2));
  CHECK(std::vector(x.shape->data, x.shape->data + x.shape->size) == std::vector<int64_t>{-1, 3});
  CHECK((x.dtype == PD_DATA_FLOAT32 && outputs->io_info[1]->dtype == PD_DATA_INT64));

  CheckLinear(linear);
  CheckLinear(Model(PD_PredictorClone(linear)));
}

TEST_CASE("a model comes from memory or from files named one by one") {
  const std::string prefix = kModels + "pir/linear";
  const std::string program = scull::testing::Contents(prefix + ".json"),
                    params = scull::testing::Contents(prefix + ".pdiparams");
  const auto config = Own(PD_ConfigCreate(), PD_ConfigDestroy);
  PD_ConfigSetModelBuffer(config.get(), program.data(), program.size(), params.data(),
                          params.size());
  CHECK(PD_ConfigModelFromMemory(config.get()));
  CheckLinear(Model(config));

  PD_ConfigSetProgFile(config.get(), (prefix + ".json").c_str());
  PD_ConfigSetParamsFile(config.get(), (prefix + ".pdiparams").c_str());
  CHECK(PD_ConfigGetProgFile(config.get()) == prefix + ".json");
  CHECK(PD_ConfigGetParamsFile(config.get()) == prefix + ".pdiparams");
  CheckLinear(Model(config));
}

TEST_CASE("sequences go in and come out, through pointers") {
  const auto config = Own(PD_ConfigCreate(), PD_ConfigDestroy);
  PD_ConfigSetModelDir(config.get(), (kModels + "sequences").c_str());
  const Model sequences(config);
  size_t offsets[] = {0, 1, 3};
  PD_OneDimArraySize level = {3, offsets};
  PD_OneDimArraySize* levels[] = {&level};
  PD_TwoDimArraySize lod = {1, levels};
  PD_TensorSetLod(sequences.Input(0), &lod);
  std::ranges::copy(Floats{1, 2, 4},
                    PD_TensorMutableDataFloat(sequences.Input(0, {3, 1}), PD_PLACE_CPU));
  REQUIRE(PD_PredictorRun(sequences));

  PD_PlaceType place = PD_PLACE_UNK;
  int32_t size = 0;
  const float* sums = PD_TensorDataFloat(sequences.Output(0), &place, &size);
  CHECK((place == PD_PLACE_CPU && Floats(sums, sums + size) == Floats{1, 6}));
  CHECK(Own(PD_TensorGetLod(sequences.Output(0)), PD_TwoDimArraySizeDestroy)->size == 0);
  const auto kept = Own(PD_TensorGetLod(sequences.Output(1)), PD_TwoDimArraySizeDestroy);
  REQUIRE(kept->size == 1);
  CHECK(std::ranges::equal(std::span(kept->data[0]->data, kept->data[0]->size), offsets));
}

TEST_CASE("each element type has its number and its functions") {
  const Model types(ConfigOf("pir/types"));
  const std::vector<PD_DataType> numbers = {0, 2, 1, 3, 4, -1};
  for (size_t i = 0; i < numbers.size(); ++i)
    CHECK(PD_TensorGetDataType(types.Input(i)) == numbers[i]);

  *PD_TensorMutableDataInt32(types.Input(2, {1}), PD_PLACE_CPU) = -70000;
  *PD_TensorMutableDataUint8(types.Input(3, {1}), PD_PLACE_CPU) = 200;
  const int8_t small = -5;
  PD_TensorCopyFromCpuInt8(types.Input(4, {1}), &small);
  int32_t wide = 0;
  uint8_t byte = 0;
  PD_TensorCopyToCpuInt32(types.Input(2), &wide);
  PD_TensorCopyToCpuUint8(types.Input(3), &byte);
  CHECK((wide == -70000 && byte == 200 &&
         *PD_TensorDataInt8(types.Input(4), nullptr, nullptr) == -5));
}

TEST_CASE("settings are read back, and what they give is freed as the bindings free it") {
  const auto owner = ConfigOf("pir/linear");
  PD_Config* config = owner.get();
  PD_ConfigSetCpuMathLibraryNumThreads(config, 3);
  PD_ConfigEnableMKLDNN(config);
  PD_ConfigSwitchIrOptim(config, FALSE);
  PD_ConfigAppendPass(config, "b");
  PD_ConfigInsertPass(config, 0, "a");
  PD_ConfigSetTrtDynamicShapeInfo(config, 10, nullptr, nullptr, nullptr, nullptr, nullptr, FALSE);
  PD_ConfigCollectShapeRangeInfo(config, "ranges");
  CHECK(PD_ConfigGetCpuMathLibraryNumThreads(config) == 3);
  CHECK((PD_ConfigOnednnEnabled(config) && !PD_ConfigIrOptim(config)));
  CHECK(PD_ConfigTensorRtDynamicShapeEnabled(config));
  CHECK(Take(PD_ConfigAllPasses(config)) == Names{"a", "b"});
  CHECK_THAT(Own(PD_ConfigSummary(config), PD_CstrDestroy)->data, Says("threads: 3"));
  const char* path = PD_ConfigShapeRangeInfoPath(config);
  CHECK(path == std::string("ranges"));
  std::free(const_cast<char*>(path));
  CheckLinear(Model(owner));

  // PaddleSharp destroys the config after creating a predictor only from this version on.
  int major = 0, minor = 0, patch = 0;
  REQUIRE(std::sscanf(PD_GetVersion(), "version: %d.%d.%d\n", &major, &minor, &patch) == 3);
  CHECK(std::pair(major, minor) >= std::pair(2, 5));
}

TEST_CASE("a failure is printed, and nothing carries on as if there had been none") {
  std::string printed;
  scull::SetWarningHandler([&](std::string_view message) { printed = message; });
  const auto config = ConfigOf("pir/linear");

  SECTION("in a config") {
    const char* cause = "";
    SECTION("a missing file") { PD_ConfigSetProgFile(config.get(), cause = "absent.json"); }
    SECTION("a null path") {
      PD_ConfigSetParamsFile(config.get(), nullptr);
      cause = "'path' is NULL";
    }
    SECTION("another kind of device") {
      PD_ConfigEnableNpu(config.get(), 0);
      cause = "cannot use npu";
    }
    SECTION("a missing GPU") {
      PD_ConfigEnableUseGpu(config.get(), 100, 99, 12345);
      cause = "cuda";
    }
    CHECK(PD_PredictorCreate(config.get()) == nullptr);
    CHECK_THAT(printed, Says("PD_PredictorCreate: ") && Says(cause));
  }
  SECTION("in an input") {
    const Model linear(config);
    CheckLinear(linear);
    SECTION("null data") { PD_TensorCopyFromCpuFloat(linear.Input(0), nullptr); }
    SECTION("a null shape") { PD_TensorReshape(linear.Input(0), 2, nullptr); }
    SECTION("too many axes") { linear.Input(0, std::vector(20, 1)); }
    SECTION("an XPU") { CHECK(!PD_TensorMutableDataFloat(linear.Input(0), PD_PLACE_XPU)); }
    CHECK_THAT(printed, Says("PD_Tensor"));
    CHECK(!PD_PredictorRun(linear));
    CHECK_THAT(printed, Says("PD_PredictorRun: ") && Says("'x'"));
    CheckLinear(linear);
  }
  SECTION("in reading") {
    const Model linear(config);
    CHECK(PD_PredictorGetOutputHandle(linear, "absent") == nullptr);
    CheckLinear(linear);
    int32_t size = 7;
    CHECK((!PD_TensorDataInt32(linear.Output(0), nullptr, &size) && size == 0));
    CHECK_THAT(printed, Says("cannot be read as int32"));
  }
  SECTION("after one that went unnoticed") {
    PD_ConfigEnableMKLDNN(nullptr);
    PD_TensorReshape(nullptr, 0, nullptr);
    CHECK((!PD_PredictorRun(nullptr) && !PD_PredictorClone(nullptr) && !PD_ConfigUseGpu(nullptr)));
    CHECK(Take(PD_PredictorGetInputNames(nullptr)).empty());
    CHECK(Take(PD_TensorGetShape(nullptr)).empty());
    CHECK(printed == "PD_TensorGetShape: 'tensor' is NULL");
  }
  CHECK(PD_GetLastError() == printed);
  scull::SetWarningHandler({});
}
