#include "api/lite/paddle_api.h"
#include "api/maths.h"
#include "api/save.h"
#include "framework/core/log.h"
#include "framework/formats/npy.h"
#include "tests/testing.h"

using namespace paddle::lite_api;
using scull::FloatList;
using scull::MakeTensor;
using scull::testing::Contents;
using scull::testing::TempFolder;

namespace {

constexpr const char* kDigits = "examples/digits/model";

std::shared_ptr<PaddlePredictor> FromFolder(const std::string& folder) {
  CxxConfig config;
  config.set_model_dir(folder);
  return CreatePaddlePredictor(config);
}

// y = x @ w, for w = [[1], [10]].
std::shared_ptr<PaddlePredictor> Linear(const TempFolder& folder) {
  scull::ProgramBuilder builder;
  const scull::Value x = builder.Input("x", scull::DataType::kFloat32, {-1, 2});
  builder.Output(MatMul(x, builder.Parameter("w", MakeTensor<float>({2, 1}, {1, 10}))));
  SaveModel(builder.Build(), folder / "inference");
  return FromFolder(folder.path());
}

FloatList RunOn(PaddlePredictor& predictor, const shape_t& shape, const FloatList& values) {
  predictor.GetInput(0)->Resize(shape);
  predictor.GetInput(0)->CopyFromCpu<float>(values.data());
  predictor.Run();
  const auto output = predictor.GetOutput(0);
  FloatList result(scull::make_ddim(output->shape()).Product());
  output->CopyToCpu(result.data());
  return result;
}

void CheckDigits(PaddlePredictor& predictor) {
  const FloatList images = ToVector<float>(scull::ReadNpy("examples/digits/images.npy"));
  const FloatList want = ToVector<float>(scull::ReadNpy("examples/digits/probabilities.npy"));
  const FloatList got = RunOn(predictor, {10, 1, 8, 8}, images);
  REQUIRE(got.size() == want.size());
  for (size_t i = 0; i < got.size(); ++i) CHECK(got[i] == Approx(want[i]).epsilon(1e-3));
}

struct Warnings {
  Warnings() {
    scull::SetWarningHandler([this](std::string_view message) { all.emplace_back(message); });
  }
  ~Warnings() { scull::SetWarningHandler({}); }
  std::vector<std::string> all;
};

}  // namespace

TEST_CASE("a CxxConfig finds a model by folder, by files and in memory") {
  const std::string program = std::string(kDigits) + "/inference.pdmodel";
  const std::string weights = std::string(kDigits) + "/inference.pdiparams";
  CxxConfig config;
  CHECK_THROWS_WITH(CreatePaddlePredictor(config), Says("names no model"));
  SECTION("folder") { config.set_model_dir(kDigits); }
  SECTION("files") {
    config.set_model_file(program);
    config.set_param_file(weights);
  }
  SECTION("memory") {
    const std::string a = Contents(program), b = Contents(weights);
    config.set_model_buffer(a.data(), a.size(), b.data(), b.size());
  }
  config.set_valid_places({Place{TARGET(kOpenCL)}, Place{TARGET(kARM), PRECISION(kFloat)}});
  config.set_threads(2);
  config.set_power_mode(LITE_POWER_HIGH);
  CheckDigits(*CreatePaddlePredictor(config));

  config.set_valid_places({Place{TARGET(kXPU)}});
  CHECK_THROWS_WITH(CreatePaddlePredictor(config), Says("none of the valid places"));
}

TEST_CASE("a saved model loads again in both formats, and saves again from either config") {
  const TempFolder folder;
  FromFolder(kDigits)->SaveOptimizedModel(folder / "digits", LiteModelType::kNaiveBuffer);
  MobileConfig mobile;
  SECTION("file") { mobile.set_model_from_file(folder / "digits.nb"); }
  SECTION("buffer") { mobile.set_model_from_buffer(Contents(folder / "digits.nb")); }
  const auto predictor = CreatePaddlePredictor(mobile);
  CheckDigits(*predictor);
  CheckDigits(*predictor->Clone());
  CHECK(predictor->GetParamNames() == FromFolder(kDigits)->GetParamNames());

  predictor->SaveOptimizedModel(folder / "protobuf");
  CHECK(std::filesystem::exists(scull::AsPath(folder / "protobuf/model")));
  CHECK(std::filesystem::exists(scull::AsPath(folder / "protobuf/params")));
  CheckDigits(*FromFolder(folder / "protobuf"));
}

TEST_CASE("an .nb file that was replaced does not lend its weights to the model loaded before") {
  const TempFolder folder;
  const auto source = Linear(folder);
  source->SaveOptimizedModel(folder / "linear", LiteModelType::kNaiveBuffer);
  MobileConfig config;
  config.set_model_from_file(folder / "linear.nb");
  const auto predictor = CreatePaddlePredictor(config);
  source->GetMutableTensor("w")->mutable_data<float>()[1] = 100;
  source->SaveOptimizedModel(folder / "linear", LiteModelType::kNaiveBuffer);
  CHECK_THROWS_WITH(predictor->GetTensor("w"), Says("have changed"));
  CHECK(RunOn(*predictor, {1, 2}, {1, 2}) == FloatList{21});
}

TEST_CASE("a tensor refuses what Paddle-Lite aborts on") {
  const TempFolder folder;
  const auto predictor = Linear(folder);
  const auto x = predictor->GetInputByName("x");
  const float values[] = {1, 2};
  CHECK_THROWS_WITH(x->CopyFromCpu<float>(values), Says("call Resize"));
  CHECK_THROWS_WITH(x->target(), Says("no target"));
  CHECK_THROWS_AS(x->precision(), scull::Error);
  CHECK_THROWS_AS(predictor->GetInput(1), scull::Error);
  CHECK_THROWS_AS(predictor->GetInputByName("y"), scull::Error);
  CHECK_THROWS_AS(predictor->GetTensor("y"), scull::Error);
  CHECK_THROWS_WITH(predictor->Run(), Says("input 'x'"));

  x->Resize({1, 2});
  CHECK_THROWS_AS(x->mutable_data<float>(TARGET(kOpenCL)), scull::Error);
  x->CopyFromCpu<float, TARGET(kARM)>(values);
  CHECK(predictor->GetInput(0)->target() == TARGET(kARM));
  CHECK(x->precision() == PRECISION(kFloat));
  CHECK_THROWS_WITH(x->data<int32_t>(), Says("cannot be read as int32"));
  x->SetLoD({{0, 1}});
  predictor->Run();
  CHECK(*predictor->GetOutput(0)->data<float>() == 21);
  CHECK(predictor->GetOutput(0)->lod() == lod_t{{0, 1}});
}

TEST_CASE("an empty result is valid") {
  const TempFolder folder;
  const auto predictor = Linear(folder);
  CHECK(RunOn(*predictor, {0, 2}, {}).empty());
  CHECK(predictor->GetOutput(0)->shape() == shape_t{0, 1});
}

TEST_CASE("shared memory is read where it lies, and never past its end") {
  const TempFolder folder;
  const auto predictor = Linear(folder);
  float values[] = {1, 2};
  predictor->GetInput(0)->Resize({1, 2});
  predictor->GetInput(0)->ShareExternalMemory(values, sizeof values, TARGET(kHost));
  values[1] = 3;
  predictor->Run();
  CHECK(*predictor->GetOutput(0)->data<float>() == 31);
  predictor->GetInput(0)->Resize({2, 2});
  CHECK_THROWS_WITH(predictor->Run(), Says("holds only 8 bytes"));
}

TEST_CASE("a changed weight takes effect at each next run, is saved, and stays in its predictor") {
  const TempFolder folder;
  const auto original = Linear(folder);
  const auto changed = original->Clone();
  CHECK(changed->GetParamNames() == std::vector<std::string>{"w"});
  CHECK(RunOn(*changed, {1, 2}, {1, 2}) == FloatList{21});
  float* w = changed->GetMutableTensor("w")->mutable_data<float>();
  w[1] = 100;
  CHECK(RunOn(*changed, {1, 2}, {1, 2}) == FloatList{201});
  w[0] = 5;
  CHECK(RunOn(*changed, {1, 2}, {1, 2}) == FloatList{205});
  CHECK(RunOn(*original, {1, 2}, {1, 2}) == FloatList{21});
  CHECK(original->GetTensor("w")->data<float>()[1] == 10);

  changed->SaveOptimizedModel(folder / "changed");
  CHECK(RunOn(*FromFolder(folder / "changed"), {1, 2}, {1, 2}) == FloatList{205});
}

TEST_CASE("a pointer to a weight stays valid when the weight is then asked for to be changed") {
  const TempFolder folder;
  const auto predictor = Linear(folder);
  const auto* before = predictor->GetTensor("w")->data<float>();
  auto* w = predictor->GetMutableTensor("w")->mutable_data<float>();
  REQUIRE(w == before);
  w[1] = 100;
  CHECK(RunOn(*predictor, {1, 2}, {1, 2}) == FloatList{201});
  CHECK(predictor->GetTensor("w")->data<float>() == before);
}

TEST_CASE("settings for other hardware are stored, or warn that they do nothing") {
  const Warnings warnings;
  CxxConfig config;
  config.set_mlu_core_version(MLU_220);
  config.set_mlu_core_number(4);
  config.set_mlu_input_layout(DATALAYOUT(kNHWC));
  config.set_mlu_use_first_conv(true);
  config.set_mlu_first_conv_mean({1, 2});
  config.set_mlu_first_conv_std({3});
  CHECK(config.mlu_core_version() == MLU_220);
  CHECK(config.mlu_core_number() == 4);
  CHECK(config.mlu_input_layout() == DATALAYOUT(kNHWC));
  CHECK(config.mlu_use_first_conv());
  CHECK(config.mlu_first_conv_mean() == FloatList{1, 2});
  CHECK(config.mlu_first_conv_std() == FloatList{3});
  CHECK(warnings.all.empty());

  config.set_xpu_dev_per_thread(1);
  config.set_opencl_tune();
  MobileConfig().set_model_buffer("", 0, "", 0);
  REQUIRE(warnings.all.size() == 3);
  CHECK_THAT(warnings.all[0], Says("set_xpu_dev_per_thread has no effect"));
  CHECK_THAT(warnings.all[2], Says("deprecated"));
}

TEST_CASE("settings for accelerators and the converter are read back, and change no result") {
  const Warnings warnings;
  CxxConfig config;
  config.set_model_dir(kDigits);
  config.set_valid_places({Place(TARGET(kNNAdapter), PRECISION(kInt8)), Place(TARGET(kARM))});
  config.set_nnadapter_context_properties("A=1");
  config.set_nnadapter_model_cache_buffers("key", {'a'});
  config.set_nnadapter_dynamic_shape_info({{"x", {{1, 2}}}});
  config.set_nnadapter_subgraph_partition_config_path("parts");
  config.set_nnadapter_mixed_precision_quantization_config_buffer("mix");
  config.set_subgraph_model_cache_buffers("key", {'b'}, {'c'});
  config.add_discarded_pass("fuse");
  CHECK(warnings.all.empty());
  config.set_nnadapter_device_names({"npu"});
  config.set_sparse_model(true);
  config.set_xpu_config({});
  REQUIRE(warnings.all.size() == 3);
  CHECK_THAT(warnings.all[0], Says("set_nnadapter_device_names has no effect"));

  CHECK(!config.check_nnadapter_device_name("npu"));
  CHECK(config.nnadapter_device_names() == std::vector<std::string>{"npu"});
  CHECK(config.nnadapter_context_properties() == "A=1");
  CHECK(config.nnadapter_model_cache_buffers().at("key") == std::vector{'a'});
  CHECK(config.nnadapter_dynamic_shape_info().at("x").at(0) == shape_t{1, 2});
  CHECK(config.nnadapter_subgraph_partition_config_path() == "parts");
  CHECK(config.nnadapter_mixed_precision_quantization_config_buffer() == "mix");
  CHECK(config.subgraph_model_cache_buffers().at("key").second == std::vector{'c'});
  CHECK(config.get_discarded_passes() == std::vector<std::string>{"fuse"});
  CHECK(config.sparse_model());
  CheckDigits(*CreatePaddlePredictor(config));
}

TEST_CASE("a model buffer can be shared, and gives way to files") {
  const std::string prefix = std::string(kDigits) + "/inference";
  const auto buffer = std::make_shared<CxxModelBuffer>(Contents(prefix + ".pdmodel"),
                                                       Contents(prefix + ".pdiparams"));
  CxxConfig config;
  CHECK_THROWS_WITH(config.get_model_buffer(), Says("no model buffer"));
  config.set_model_buffer(buffer);
  CHECK(&config.get_model_buffer() == buffer.get());
  CheckDigits(*CreatePaddlePredictor(config));
  config.set_model_file(prefix + ".pdmodel");
  CHECK(!config.is_model_from_memory());
  CheckDigits(*CreatePaddlePredictor(config));
}

TEST_CASE("enumerators and places have Paddle-Lite's names") {
  CHECK(TargetToStr(TARGET(kNNAdapter)) == "nnadapter");
  CHECK(TargetRepr(TARGET(kNNAdapter)) == "kNNAdapter");
  CHECK(PrecisionToStr(PRECISION(kFP64)) == "double");
  CHECK(PrecisionRepr(PRECISION(kFP64)) == "kFP64");
  CHECK(DataLayoutToStr(DATALAYOUT(kMetalTexture2D)) == "MetalTexture2D");
  CHECK(DataLayoutRepr(DATALAYOUT(kMetalTexture2D)) == "kMetalTexture2D");
  CHECK(ActivationTypeToStr(ActivationType::kLog1p) == "Log1p");
  CHECK(CLTuneModeToStr(CL_TUNE_EXHAUSTIVE) == "CL_TUNE_EXHAUSTIVE");
  CHECK(CLPrecisionTypeToStr(CL_PRECISION_FP16) == "CL_PRECISION_FP16");
  CHECK_THROWS_WITH(TargetToStr(TARGET(NUM)), Says("number 19"));
  CHECK(PrecisionTypeLength(PRECISION(kFP16)) == 2);
  CHECK(PrecisionTypeLength(PRECISION(kAny)) == 0);
  CHECK(ExpandValidTargets().size() == 17);
  CHECK(ExpandValidPrecisions().size() == 4);
  CHECK(ExpandValidLayouts(DATALAYOUT(kNHWC)) == std::set{DATALAYOUT(kNHWC)});

  CHECK(Place(TARGET(kARM)).DebugString() == "arm/float/NCHW");
  CHECK(Place(TARGET(kARM)).is_valid());
  CHECK(!Place().is_valid());
  CHECK(Place(TARGET(kHost), PRECISION(kFP64)) < Place(TARGET(kX86), PRECISION(kFloat)));
  CHECK(!(Place(TARGET(kARM)) < Place(TARGET(kARM))));
}
