// Paddle-Lite's own ops, written to an .nb file and run, against values worked out by hand.

#include <cmath>

#include "api/predictor.h"
#include "framework/formats/nb.h"
#include "framework/formats/program_proto.h"
#include "tests/testing.h"

namespace scull {
namespace {

using Floats = std::vector<float>;

OpDesc Chosen(const std::string& kernel, OpDesc op) {
  op.attrs["__@kernel_type_attr@__"] = op.type + "/" + kernel;
  return op;
}

OpDesc Convert(const char* type, const char* kernel, const char* from, const char* to,
               float scale = 0) {
  return Chosen(kernel, {type, {{"Input", {from}}}, {{"Out", {to}}}, {{"scale", scale}}});
}

// The ops lead from x to y.
Model ModelOf(const std::vector<OpDesc>& ops, NamedTensors weights = {}) {
  Model model{.weights = std::move(weights)};
  Block& block = model.program.blocks[0];
  for (const char* name : {"x", "t", "y"}) block.vars[name] = {};
  model.program.AddFeed("x", 0);
  block.ops.insert(block.ops.end(), ops.begin(), ops.end());
  model.program.AddFetch("y", 0);
  return model;
}

void CheckGives(const Model& model, const DenseTensor& x, const Floats& expected) {
  for (const bool optimize : {false, true}) {
    Predictor predictor = Predictor::FromMemory(SerializeNb(model), {}, {.optimize = optimize});
    // What is saved again has been lowered already, and must not be lowered twice.
    Predictor again = Predictor::FromMemory(SerializeNb(predictor.ToModel()));
    for (Predictor* each : {&predictor, &again}) {
      const Floats y = ToVector<float>(each->Run({{"x", x}}).at(0));
      REQUIRE(y.size() == expected.size());
      for (size_t i = 0; i < y.size(); ++i) CHECK(y[i] == Approx(expected[i]).margin(1e-5));
    }
  }
}

TEST_CASE("a convolution adds its bias and then applies its activation") {
  struct Case {
    const char* activation;
    AttributeMap attrs;
    Floats expected;  // of -2 and 5
  };
  const auto logistic = [](float x) { return 1 / (1 + std::exp(-x)); };
  const Case cases[] = {
      {"relu", {}, {0, 5}},
      {"relu6", {{"fuse_brelu_threshold", 4.0F}}, {0, 4}},
      {"leaky_relu", {{"leaky_relu_alpha", 0.25F}}, {-0.5, 5}},
      {"hard_swish",
       {{"hard_swish_threshold", 7.0F}, {"hard_swish_scale", 2.0F}, {"hard_swish_offset", 4.0F}},
       {-2, 17.5}},
      {"hard_sigmoid", {{"slope", 0.1F}, {"offset", 0.3F}}, {0.1F, 0.8F}},
      {"prelu", {{"prelu_mode", "channel"}}, {-6, 5}},
      {"swish", {{"swish_scale", 2.0F}}, {-2 * logistic(-4), 5 * logistic(10)}},
      {"sigmoid", {}, {logistic(-2), logistic(5)}},
      {"tanh", {}, {std::tanh(-2.0F), std::tanh(5.0F)}},
      {"abs", {}, {2, 5}},
  };
  const std::string type = GENERATE("conv2d", "conv2d_transpose");
  const DDim filter = type == "conv2d" ? DDim{2, 1, 1, 1} : DDim{1, 2, 1, 1};
  for (const auto& [activation, attrs, expected] : cases) {
    INFO(type << " " << activation);
    OpDesc conv{type,
                {{"Input", {"x"}}, {"Filter", {"w"}}, {"Bias", {"b"}}, {"Prelu_alpha", {"slopes"}}},
                {{"Output", {"y"}}},
                attrs};
    conv.attrs.insert({{"with_act", true}, {"act_type", activation}});
    CheckGives(ModelOf({Chosen("def/4/1/1", conv)}, {{"w", MakeTensor<float>(filter, {-3, 3})},
                                                     {"b", MakeTensor<float>({2}, {1, 2})},
                                                     {"slopes", MakeTensor<float>({2}, {3, 9})}}),
               MakeTensor<float>({1, 1, 1, 1}, {1}), expected);
  }
}

TEST_CASE("fused element-wise ops and scales run step by step") {
  const OpDesc difference{"fusion_elementwise_sub_activation",
                          {{"X", {"x"}}, {"Y", {"w"}}},
                          {{"Out", {"t"}}},
                          {{"act_type", "abs"}}};
  const OpDesc scale{"scale",
                     {{"X", {"t"}}},
                     {{"Out", {"y"}}},
                     {{"scale", 2.0F},
                      {"activation_type", "relu6"},
                      {"alpha", 5.0F},
                      {"fuse_scaleact", true},
                      {"scale1", 10.0F},
                      {"bias1", 1.0F}}};
  CheckGives(ModelOf({difference, scale}, {{"w", MakeTensor<float>({2}, {2, 9})}}),
             MakeTensor<float>({2}, {1, 1}), {21, 51});
}

TEST_CASE("calib rounds halves away from zero and stops at 127") {
  CheckGives(ModelOf({Convert("calib", "fp32_to_int8/4/2/1", "x", "t", 0.5),
                      Convert("calib", "int8_to_fp32/4/2/1", "t", "y", 2)}),
             MakeTensor<float>({5}, {0.25, -1.25, 0.2F, 100, -100}), {2, -6, 0, 254, -254});
}

TEST_CASE("an int8 op applies its input's, weights' and output's scales") {
  const bool is_old = GENERATE(false, true);
  const OpDesc conv{"conv2d",
                    {{"Input", {"t"}}, {"Filter", {"w"}}, {"Bias", {"b"}}},
                    {{"Output", {"t"}}},
                    {{"enable_int8", true},
                     {is_old ? "input_scale" : "Input0_scale", 0.5F},
                     {is_old ? "weight_scale" : "Filter0_scale", FloatList{0.25, 2}},
                     {is_old ? "output_scale" : "Output0_scale", 4.0F}}};
  const OpDesc fc{"fc",
                  {{"Input", {"t"}}, {"W", {"m"}}},
                  {{"Out", {"y"}}},
                  {{"enable_int8", true}, {"Input0_scale", 4.0F}, {"W0_scale", FloatList{1, 0.5}}}};
  // x becomes 6; the convolution gives 6 * 0.5 * (2.5, -6) + 1 = (8.5, -17), which become (2, -4).
  CheckGives(ModelOf({Convert("calib", "fp32_to_int8/4/2/1", "x", "t", 0.5),
                      Chosen("int8_out/4/2/1", conv), Chosen("fp32out/4/2/1", fc)},
                     {{"w", MakeTensor<int8_t>({2, 1, 1, 1}, {10, -3})},
                      {"b", MakeTensor<float>({2}, {1, 1})},
                      {"m", MakeTensor<int8_t>({2, 2}, {1, 2, 3, 4})}}),
             MakeTensor<float>({1, 1, 1, 1}, {3}), {-40, -24});
}

TEST_CASE("weights stored as integers are scaled along their output axis") {
  const OpDesc conv{"conv2d",
                    {{"Input", {"x"}}, {"Filter", {"w/target_trans"}}, {"Bias", {"b"}}},
                    {{"Output", {"t"}}},
                    {{"w_quant_scale", FloatList{0.5, 2}}, {"b_quant_scale", FloatList{0.25}}}};
  const auto product = [](const char* out) {
    return OpDesc{"fc",
                  {{"Input", {"t"}}, {"W", {"m"}}},
                  {{"Out", {out}}},
                  {{"m_quant_scale", FloatList{0.001F, 0.01F}}}};
  };
  // The convolution gives (2, 8), and the matrix, which is used twice, is ((1, 2), (3, 4)).
  CheckGives(ModelOf({conv, product("t"), product("y")},
                     {{"w/target_trans", MakeTensor<int8_t>({2, 1, 1, 1}, {2, 3})},
                      {"b", MakeTensor<int8_t>({2}, {4, 8})},
                      {"m", MakeTensor<int16_t>({2, 2}, {1000, 200, 3000, 400})}}),
             MakeTensor<float>({1, 1, 1, 1}, {1}), {134, 196});
}

TEST_CASE("copies, casts and layout changes keep the values") {
  const OpDesc write_back{"write_back", {{"Src_LoDTensor", {"t"}}, {"Dst_LoDTensor", {"y"}}}};
  CheckGives(ModelOf({Convert("calib", "int64_to_fp32/4/7/1", "x", "t"),
                      Convert("calib_once", "fp32_to_fp16/4/5/1", "t", "t"),
                      Convert("io_copy", "host_to_device/4/4/2", "t", "t"),
                      Convert("layout", "nchw2nhwc/4/1/1", "t", "t"), write_back}),
             MakeTensor<int64_t>({1, 2, 1, 3}, {1, 2, 3, 4, 5, 6}), {1, 4, 2, 5, 3, 6});
}

TEST_CASE("a protobuf program from Paddle-Lite's converter is lowered too") {
  const OpDesc fused{"fusion_elementwise_add_activation",
                     {{"X", {"x"}}, {"Y", {"x"}}},
                     {{"Out", {"y"}}},
                     {{"act_type", "relu"}}};
  Predictor predictor =
      Predictor::FromMemory(SerializeProgramDesc(ModelOf({Chosen("def/4/1/1", fused)}).program));
  CHECK(ToVector<float>(predictor.Run({{"x", MakeTensor<float>({2}, {-1, 2})}}).at(0)) ==
        Floats{0, 4});
}

TEST_CASE("ops for one device are refused together, by name") {
  OpDesc pixels = Convert("layout", "def/5/4/3", "x", "y");
  pixels.attrs["process_type"] = 1;
  const Model model = ModelOf({{"subgraph"}, {"__xpu__conv2d"}, pixels});
  CHECK_THROWS_WITH(Predictor::FromMemory(SerializeNb(model)),
                    Says("__xpu__conv2d, layout (of pixels), subgraph"));
}

TEST_CASE("a sparse filter whose parts disagree is refused") {
  const OpDesc conv{
      "sparse_conv2d",
      {{"Input", {"x"}}, {"NonZeroWeights", {"w"}}, {"OcNonZeros", {"ends"}}, {"Diffs", {"steps"}}},
      {{"Output", {"y"}}},
      {{"first_ic", 1}}};
  const auto model = [&](int end) {
    return ModelOf({conv}, {{"w", MakeTensor<float>({4}, {2, 3, 0, 0})},
                            {"ends", MakeTensor<int>({1}, {end})},
                            {"steps", MakeTensor<int>({4}, {16, 0, 0, 0})}});
  };
  // A step of 16 bytes is two channels of two pixels.
  CheckGives(model(2), MakeTensor<float>({1, 4, 1, 2}, {1, 2, 3, 4, 5, 6, 7, 8}), {27, 32});
  for (const int end : {-1, 5}) {
    CHECK_THROWS_WITH(Predictor::FromMemory(SerializeNb(model(end))), Says("out of range"));
  }
}

TEST_CASE("what a fused op leaves unclear is an error") {
  const auto open = [](const OpDesc& op) { Predictor::FromMemory(SerializeNb(ModelOf({op}))); };
  OpDesc conv{"conv2d", {{"Input", {"x"}}, {"Filter", {"x"}}}, {{"Output", {"y"}}}};
  CHECK_THROWS_WITH(open(Chosen("fp32_out/4/2/1", conv)), Says("Filter0_scale"));
  conv.attrs = {{"with_act", true}, {"act_type", "save"}};
  CHECK_THROWS_WITH(open(conv), Says("no fused activation 'save'"));
}

}  // namespace
}  // namespace scull
