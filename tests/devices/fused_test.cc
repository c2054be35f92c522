// A device's fused ops against the CPU's plain kernels, in float32 and in half precision.

#include "framework/core/log.h"
#include "tests/devices/device_testing.h"

namespace scull::testing {
namespace {

struct Convolution {
  std::string type;
  DDim filter;
  int groups, stride, dilation;
  IntList paddings;
};

// It comes first, because a refusal is a warning only once. The other tests would pass without
// them.
TEST_CASE("the libraries take ordinary layers") {
  static std::string warnings;
  SetWarningHandler([](std::string_view text) { warnings += text; });
  const Model model = MakeModel({"x"}, {Conv("x", "w1", "a"), Conv("a", "w2", "out")},
                                {{"w1", Noise({40, 64, 3, 3})}, {"w2", Noise({24, 40, 1, 1})}});
  for (const Predictor::DeviceSettings& settings : {{}, kInHalf}) {
    CHECK_THAT(Compare(model, {{"x", Noise({2, 64, 17, 14})}}, true, settings), Says("(library)"));
  }
  SetWarningHandler(nullptr);
  CHECK(warnings == "");
}

TEST_CASE("convolutions agree, alone and fused with what follows") {
  const Convolution conv = GENERATE(values<Convolution>({
      {"conv2d", {40, 64, 3, 3}, 1, 1, 1, {1, 1}},
      {"conv2d", {18, 33, 3, 3}, 1, 1, 1, {0, 2, 1, 0}},
      {"conv2d", {40, 64, 3, 3}, 1, 2, 1, {1, 1}},
      {"conv2d", {16, 8, 3, 3}, 4, 1, 1, {1, 1}},
      {"conv2d", {16, 3, 3, 3}, 1, 2, 1, {1, 1}},
      {"conv2d", {8, 3, 7, 7}, 1, 2, 1, {3, 3}},
      {"conv2d", {8, 12, 3, 2}, 2, 2, 2, {0, 2, 3, 0}},
      {"conv2d", {24, 48, 1, 1}, 1, 1, 1, {0, 0}},
      {"conv2d", {24, 48, 1, 1}, 1, 2, 1, {1, 0}},
      {"conv2d", {24, 3, 1, 1}, 1, 1, 1, {0, 0}},
      {"depthwise_conv2d", {20, 1, 5, 5}, 20, 2, 1, {2, 1, 0, 2}},
      {"depthwise_conv2d", {40, 1, 3, 3}, 20, 1, 2, {2, 2}},
      {"conv2d_transpose", {40, 8, 4, 4}, 1, 2, 1, {1, 1}},
      {"conv2d_transpose", {16, 6, 2, 2}, 1, 2, 1, {0, 0}},
      {"conv2d_transpose", {16, 6, 3, 3}, 1, 2, 1, {1, 0, 2, 0}},
  }));
  const bool transposed = conv.type == "conv2d_transpose";
  const int64_t ins = transposed ? conv.filter[0] : conv.filter[1] * conv.groups;
  const int64_t outs = conv.filter[transposed ? 1 : 0];
  INFO(conv.type << " with " << ToString(conv.filter));
  const auto convolve = [&](const char* filter, const char* result) -> OpDesc {
    return {conv.type,
            {{"Input", {"x"}}, {"Filter", {filter}}},
            {{"Output", {result}}},
            {{"groups", conv.groups},
             {"strides", IntList{conv.stride, conv.stride}},
             {"dilations", IntList{conv.dilation, conv.dilation}},
             {"paddings", conv.paddings}}};
  };
  const Model model = MakeModel(
      {"x"},
      {convolve("w1", "side"),
       convolve("w2", "raw"),
       {"elementwise_add", {{"X", {"raw"}}, {"Y", {"bias"}}}, {{"Out", {"y"}}}, {{"axis", 1}}},
       {"elementwise_add", {{"X", {"y"}}, {"Y", {"side"}}}, {{"Out", {"sum"}}}},
       {GENERATE("relu", "hard_swish", "gelu"), {{"X", {"sum"}}}, {{"Out", {"out"}}}}},
      {{"w1", Noise(conv.filter)}, {"w2", Noise(conv.filter)}, {"bias", Noise({outs})}});
  const NamedTensors feeds{{"x", Noise({2, ins, 17, 14})}};
  Compare(model, feeds, false);
  CompareFused(model, feeds, "_conv2d");
}

TEST_CASE("a linear layer takes each epilogue") {
  const int64_t columns = GENERATE(64, 37);
  const Model model = MakeModel(
      {"x"},
      {Binary("matmul_v2", "x", "w1", "side"), Binary("matmul_v2", "x", "w2", "raw"),
       Binary("elementwise_add", "raw", "bias", "y"), Binary("elementwise_add", "y", "side", "sum"),
       Unary(GENERATE("relu", "gelu", "sigmoid", "assign"), "sum", "out")},
      {{"w1", Noise({72, columns}, 0.2F)},
       {"w2", Noise({72, columns}, 0.2F)},
       {"bias", Noise({columns})}});
  CompareFused(model, {{"x", Noise({3, 50, 72})}}, "_linear");
}

// Reads "a" and writes "b", between two 1x1 convolutions.
void CompareBetweenLayers(std::vector<OpDesc> ops, const std::string& fused, int64_t growth = 1) {
  for (const int64_t channels : {12, 6}) {
    INFO(fused << " with " << channels << " channels");
    std::vector<OpDesc> all = ops;
    all.insert(all.begin(), Conv("x", "w1", "a"));
    all.push_back(Conv("b", "w2", "out"));
    const NamedTensors weights{{"w1", Noise({channels, 4, 1, 1})},
                               {"w2", Noise({40, growth * channels, 1, 1})}};
    DenseTensor x = Noise({2, 4, 50, 46});
    for (float& value : std::span(x.data<float>(), x.numel()))
      value += 1;  // so that means are not 0
    CompareFused(MakeModel({"x"}, all, weights), {{"x", x}}, fused);
  }
}

OpDesc Pool(const char* kind, const std::string& to, AttributeMap attrs) {
  attrs.merge(AttributeMap{{"pooling_type", kind}, {"ksize", {2, 2}}, {"strides", {2, 2}}});
  return Unary("pool2d", "a", to, attrs);
}

TEST_CASE("what lies between two layers holds their precision") {
  CompareBetweenLayers({Pool("max", "b", {{"ksize", {3, 3}}, {"paddings", {1, 1}}})}, "_pool2d");
  CompareBetweenLayers({Pool("avg", "b", {{"ksize", {3, 3}}, {"paddings", {1, 1}}})}, "_pool2d");
  CompareBetweenLayers({Pool("avg", "mean", {{"global_pooling", true}}),
                        Binary("elementwise_mul", "a", "mean", "b")},
                       "_binary");
  const OpDesc halve = Pool("max", "small", {});
  const AttributeMap twice{
      {"scale", FloatList{2, 2}}, {"align_corners", false}, {"interp_method", "nearest"}};
  const OpDesc enlarge = Unary("nearest_interp_v2", "small", "large", twice);
  CompareBetweenLayers({halve, enlarge, Binary("elementwise_add", "a", "large", "b")},
                       "_upsample_add");
  CompareBetweenLayers(
      {halve, enlarge, {"concat", {{"X", {"a", "large"}}}, {{"Out", {"b"}}}, {{"axis", 1}}}},
      "_upsample_concat", 2);
  CompareBetweenLayers({Unary("bilinear_interp_v2", "a", "b",
                              {{"out_h", 31}, {"out_w", 60}, {"interp_method", "bilinear"}})},
                       "_resize");
  CompareBetweenLayers({Unary("channel_shuffle", "a", "b", {{"groups", 2}})}, "_shuffle");
}

TEST_CASE("rows of every length are normalised") {
  const int64_t length = GENERATE(3, 32, 120, 1023, 4100);
  const NamedTensors weights{
      {"w1", Noise({8, length})}, {"w2", Noise({length, 40})}, {"gain", Noise({length})}};
  const OpDesc norm{
      "layer_norm", {{"X", {"a"}}, {"Scale", {"gain"}}, {"Bias", {"gain"}}}, {{"Y", {"b"}}}};
  for (const OpDesc& op : {norm, Unary("softmax", "a", "b")}) {
    const Model model = MakeModel(
        {"x"}, {Binary("matmul_v2", "x", "w1", "a"), op, Binary("matmul_v2", "b", "w2", "out")},
        weights);
    CompareFused(model, {{"x", Noise({19, 8})}}, "_" + op.type);
  }
}

// Inputs are [batch, position, head, size], as a transformer has them.
Model WithRanks(Model model) {
  for (const std::string& name : model.program.InputNames())
    model.program.blocks[0].vars[name].dims = LongList(4, -1);
  return model;
}

TEST_CASE("attention agrees for every size of head, with and without a mask") {
  const auto [queries, keys, size, value_size] =
      GENERATE(table<int64_t, int64_t, int64_t, int64_t>({{40, 40, 15, 15},
                                                          {130, 77, 64, 64},
                                                          {1, 200, 32, 48},
                                                          {70, 128, 128, 80},
                                                          {9, 20, 160, 8}}));
  const bool has_mask = GENERATE(false, true);
  const AttributeMap turn{{"axis", {0, 2, 1, 3}}};
  const Model model = WithRanks(MakeModel(
      {"q", "k", "v", "mask"},
      {Unary("transpose2", "q", "qs", turn), Unary("transpose2", "k", "ks", turn),
       Unary("transpose2", "v", "vs", turn),
       Binary("matmul_v2", "qs", "ks", "raw", {{"trans_y", true}}),
       Unary("scale", "raw", "scaled", {{"scale", 0.3F}}),
       has_mask ? Binary("elementwise_add", "scaled", "mask", "scores")
                : Unary("assign", "scaled", "scores"),
       Unary("softmax", "scores", "weights"), Binary("matmul_v2", "weights", "vs", "mixed"),
       Unary("transpose2", "mixed", "out", turn)}));
  DenseTensor mask = Noise({2, 1, 1, keys});
  std::fill_n(mask.data<float>(), keys - 5, -INFINITY);  // whole tiles of keys have no score
  std::fill_n(mask.data<float>() + keys, 3, -1e9F);
  CompareFused(model,
               {{"q", Noise({2, queries, 3, size})},
                {"k", Noise({2, keys, 3, size})},
                {"v", Noise({2, keys, 3, value_size})},
                {"mask", mask}},
               "_attention");
}

TEST_CASE("attention may be causal, and heads may share their keys") {
  const OpDesc flash{"flash_attn",
                     {{"q", {"q"}}, {"k", {"k"}}, {"v", {"v"}}},
                     {{"out", {"out"}}},
                     {{"causal", true}}};
  CompareFused(
      WithRanks(MakeModel({"q", "k", "v"}, {flash})),
      {{"q", Noise({2, 100, 4, 64})}, {"k", Noise({2, 100, 2, 64})}, {"v", Noise({2, 100, 2, 64})}},
      "_attention");
}

}  // namespace
}  // namespace scull::testing
