// The passes over convolutional networks: what they fuse, what they must leave, and that the
// results stay those of the plain kernels.
#include "tests/ops/passes/pass_testing.h"

namespace scull::testing {
namespace {

using Name = Net::Name;

// What runs between the two transpositions at a network's edges.
std::string InNhwc(const std::string& types) { return "_transpose " + types + " _transpose"; }

Name Upsample(Net& net, const Name& x, float factor) {
  return net.Unary("nearest_interp_v2", x,
                   {{"scale", FloatList{factor, factor}}, {"align_corners", false}});
}

Name Pool(Net& net, const Name& x, const char* type, AttributeMap attrs) {
  attrs["pooling_type"] = type;
  return net.Unary("pool2d", x, attrs);
}

TEST_CASE("a convolution takes in its affine steps, activation and scalar steps") {
  for (const char* activation : {"relu", "relu6", "brelu", "leaky_relu", "hard_swish",
                                 "hard_sigmoid", "sigmoid", "swish", "silu", "gelu", "tanh"}) {
    CAPTURE(activation);
    Net net;
    Name y = net.Conv(net.Input({2, 3, 9, 7}), {10, 3, 3, 3}, {{"strides", {2, 1}}});
    y = net.BatchNorm(net.Binary("add", y, net.Weight({10}), 1), 10);
    y = net.Binary("sub", net.Weight({1, 10, 1, 1}), net.Binary("div", y, net.Number(3)));
    y = net.Unary(activation, net.Unary("dropout", y));
    y = net.Binary("add", net.Binary("mul", net.Number(1.5f), y), net.Number(-1));
    CHECK(net.Optimized(y) == "_conv2d _transpose");
  }
}

TEST_CASE("each kind of convolution agrees with the plain one") {
  Net net;
  const Name x = net.Input({2, 18, 13, 11});
  const auto check = [&](const DDim& filter, const AttributeMap& attrs,
                         const char* type = "conv2d") {
    CAPTURE(filter, type);
    const Name y = net.Conv(x, filter, attrs, type);
    CHECK(net.Optimized(y) == InNhwc("_conv2d"));
  };
  check({20, 18, 3, 3}, {});
  check({20, 18, 3, 3}, {{"padding_algorithm", "SAME"}, {"dilations", {2, 2}}});
  check({1, 18, 5, 2}, {{"paddings", {0, 3, 2, 1}}, {"strides", {2, 3}}});
  check({9, 6, 3, 3}, {{"groups", 3}, {"dilations", {2, 3}}, {"padding_algorithm", "VALID"}});
  check({18, 1, 5, 5}, {{"groups", 18}}, "depthwise_conv2d");
  check({36, 1, 3, 3}, {{"groups", 18}}, "depthwise_conv2d");
  check({18, 5, 2, 2}, {{"strides", {2, 2}}, {"paddings", {0, 0}}}, "conv2d_transpose");
  check({18, 5, 3, 4}, {{"strides", {2, 3}}, {"output_padding", {1, 2}}}, "conv2d_transpose");
}

TEST_CASE("a value that is fetched or read twice is not fused away") {
  Net net;
  const Name conv = net.Conv(net.Input({1, 5, 4, 4}), {6, 5, 1, 1});
  const Name relu = net.Unary("relu", conv);
  CHECK(net.Optimized({conv, relu}) == InNhwc("_conv2d _transpose _activate"));
  CHECK(net.Optimized(net.Binary("mul", conv, relu)) == InNhwc("_conv2d _activate _binary"));
}

TEST_CASE("a constant that varies over the pixels or adds an axis is no bias") {
  Net net;
  const Name conv = net.Conv(net.Input({1, 5, 6, 6}), {6, 5, 1, 1});
  SECTION("along the width") {
    CHECK(net.Optimized(net.Binary("add", conv, net.Weight({6}))) == InNhwc("_conv2d _binary"));
  }
  SECTION("of rank 5") {
    CHECK(net.Optimized(net.Binary("mul", conv, net.Weight({1, 1, 1, 1, 1}))) ==
          InNhwc("_conv2d") + " _binary");
  }
}

TEST_CASE("a residual may have the result's shape or broadcast either way") {
  for (const DDim& dims : {DDim{2, 6, 1, 5}, DDim{1, 6, 1, 1}, DDim{2, 1, 4, 5}}) {
    Net net;
    const Name conv = net.Conv(net.Input({2, 5, 1, 5}), {6, 5, 1, 3});
    const Name y = net.Unary("relu", net.Binary("add", net.Input(dims), conv));
    CHECK(net.Optimized(y) == InNhwc("_transpose _conv2d"));
  }
}

TEST_CASE("prelu is fused along the channels only") {
  Net net;
  const Name conv = net.Conv(net.Input({1, 5, 3, 4}), {6, 5, 1, 1});
  const auto prelu = [&](const Name& x, const DDim& dims, const char* mode) {
    return net.Op("prelu", {{"X", {x}}, {"Alpha", {net.Weight(dims)}}}, {{"mode", mode}});
  };
  CHECK(net.Optimized(prelu(conv, {6}, "channel")) == InNhwc("_conv2d"));
  CHECK(net.Optimized(prelu(net.Unary("tanh", conv), {6}, "channel")) ==
        InNhwc("_conv2d _activate"));
  CHECK(net.Optimized(prelu(conv, {1, 6, 3, 4}, "element")) == InNhwc("_conv2d") + " prelu");
}

TEST_CASE("spelled-out activations are recognised, and near misses are not") {
  Net net;
  const Name x = net.Conv(net.Input({1, 5, 4, 4}), {6, 5, 1, 1});
  const auto hard_swish = [&](float offset) {
    const Name gate = net.Unary("relu6", net.Binary("add", x, net.Number(offset)));
    return net.Binary("div", net.Binary("mul", x, gate), net.Number(6));
  };
  CHECK(net.Optimized(hard_swish(3)) == InNhwc("_conv2d"));
  CHECK(net.Optimized(hard_swish(2)) == InNhwc("_conv2d _activate _activate _binary"));
  CHECK(net.Optimized(net.Binary("mul", net.Unary("sigmoid", x), x)) == InNhwc("_conv2d"));
  const Name erf = net.Unary("erf", net.Binary("div", x, net.Number(std::sqrt(2.0f))));
  const Name gelu =
      net.Binary("mul", x, net.Unary("scale", erf, {{"scale", 0.5f}, {"bias", 0.5f}}));
  CHECK(net.Optimized(gelu) == InNhwc("_conv2d"));
}

TEST_CASE("an inverted residual block is one op") {
  for (const int64_t height : {2, 3, 61}) {
    Net net;
    const Name x = net.Input({1, 8, height, 37});
    const Name wide = net.Unary("relu", net.BatchNorm(net.Conv(x, {44, 8, 1, 1}), 44));
    const Name filtered =
        net.Unary("swish", net.BatchNorm(net.Conv(wide, {44, 1, 3, 3}, {{"groups", 44}}), 44));
    const Name y = net.Binary("add", x, net.BatchNorm(net.Conv(filtered, {8, 44, 1, 1}), 8));
    CHECK(net.Optimized(y) == InNhwc("_separable_conv2d"));
    CHECK(net.Optimized({y, filtered}) == InNhwc("_separable_conv2d _transpose _conv2d"));
    const Name strided = net.Conv(filtered, {8, 44, 1, 1}, {{"strides", {2, 2}}});
    CHECK(net.Optimized(strided) == InNhwc("_separable_conv2d _conv2d"));
  }
}

TEST_CASE("a feature pyramid with squeeze-and-excite stays in NHWC") {
  Net net;
  const Name large = net.Conv(net.Input({2, 3, 8, 12}), {10, 3, 3, 3});
  const Name small = Pool(net, large, "max", {{"ksize", {2, 2}}, {"strides", {2, 2}}});
  const Name mean = Pool(net, large, "avg", {{"ksize", {1, 1}}, {"adaptive", true}});
  const Name gate = net.Unary("hard_sigmoid", net.Conv(mean, {10, 10, 1, 1}));
  const Name excited = net.Binary("add", large, net.Binary("mul", large, gate));
  const Name sum = net.Binary("add", excited, Upsample(net, small, 2));
  const Name y = net.Op("concat", {{"X", {Upsample(net, small, 2), sum}}}, {{"axis", 1}});
  CHECK(net.Optimized(y) ==
        "_conv2d _pool2d _pool2d _conv2d _upsample_add _upsample_concat _transpose");

  CHECK_THAT(net.Optimized(Upsample(net, small, 3)), Says("_pool2d _resize _transpose"));
  CHECK_THAT(net.Optimized(Upsample(net, small, 4)), Says("_pool2d _upsample_concat _transpose"));
  const Name gate_first =
      net.Binary("add", net.Binary("mul", gate, large), Upsample(net, small, 2));
  CHECK_THAT(net.Optimized(gate_first), Says("_upsample_add"));
  CHECK_THAT(net.Optimized(net.Binary("add", mean, Upsample(net, small, 2))),
             Says("_upsample_add"));
}

TEST_CASE("resizing, shapes and means over the pixels need no transposition") {
  Net net;
  const Name x = net.Conv(net.Input({2, 3, 5, 7}), {11, 3, 3, 3});
  for (const char* type :
       {"nearest_interp", "nearest_interp_v2", "bilinear_interp", "bilinear_interp_v2"}) {
    for (const int mode : {0, 1, 2}) {
      const AttributeMap attrs = {
          {"scale", 1.7f}, {"align_corners", mode == 2}, {"align_mode", mode % 2}};
      CHECK(net.Optimized(net.Unary(type, x, attrs)) == "_conv2d _resize _transpose");
    }
  }
  const Name sizes = net.Op("slice", {{"Input", {net.Op("shape", {{"Input", {x}}})}}},
                            {{"axes", {0}}, {"starts", {2}}, {"ends", {4}}});
  const Name mean = net.Unary("reduce_mean", x, {{"dim", {2, -1}}, {"keep_dim", true}});
  const Name spread = net.Op("bilinear_interp_v2", {{"X", {mean}}, {"OutSize", {sizes}}});
  CHECK(net.Optimized(spread) == "_conv2d shape gather slice _pool2d _resize _transpose");
  CHECK(net.Optimized(net.Unary("reduce_max", x, {{"dim", {2, 3}}})) == "_conv2d reduce_max");
  CHECK(net.Optimized(net.Unary("reduce_mean", x, {{"dim", {3, 2}}})) ==
        "_conv2d _pool2d flatten_contiguous_range");
  CHECK(net.Optimized(net.Unary("reduce_mean", x, {{"dim", {1, 2}}})) ==
        "_conv2d _transpose reduce_mean");
}

TEST_CASE("pools agree with the plain one") {
  Net net;
  const Name x = net.Conv(net.Input({2, 3, 70, 67}), {19, 3, 2, 2});
  const std::vector<AttributeMap> windows = {
      {{"ksize", {3, 2}}, {"strides", {2, 2}}, {"paddings", {1, 0, 1, 1}}, {"ceil_mode", true}},
      {{"ksize", {3, 3}}, {"paddings", {1, 1}}, {"exclusive", false}},
      {{"ksize", {3, 5}}, {"adaptive", true}},
      {{"ksize", {2, 2}}, {"global_pooling", true}}};
  for (const AttributeMap& window : windows) {
    for (const char* type : {"max", "avg"}) {
      CHECK(net.Optimized(Pool(net, x, type, window)) == "_conv2d _pool2d _transpose");
    }
  }
}

TEST_CASE("maxima treat NaN and infinity as the plain kernels do") {
  Net net;
  const Name image =
      net.Feed(MakeTensor<float>({2, 1, 1, 3}, {5, NAN, 1, -INFINITY, -INFINITY, -INFINITY}));
  const Name x =
      net.Op("conv2d", {{"Input", {image}}, {"Filter", {net.Weight({2, 1, 1, 1}, 1, 2)}}});
  CHECK(net.Optimized(Pool(net, x, "max", {{"ksize", {1, 3}}})) == InNhwc("_conv2d _pool2d"));
  CHECK(net.Optimized(net.Unary("reduce_max", x, {{"dim", {2, 3}}, {"keep_dim", true}})) ==
        InNhwc("_conv2d reduce_max"));
}

TEST_CASE("split, a lone batch norm and the program's own transposition need no others") {
  Net net;
  const Name x = net.Unary("relu", net.Conv(net.Input({2, 3, 5, 4}), {6, 3, 3, 3}));
  const Name left = net.NewVariable(), right = net.NewVariable();
  net.Add({"split", {{"X", {x}}}, {{"Out", {left, right}}}, {{"axis", 1}, {"sections", {2, 4}}}});
  const Name joined = net.Op("concat", {{"X", {net.BatchNorm(right, 4), left}}}, {{"axis", -3}});
  const Name y = net.Unary(
      "sqrt", net.Unary("abs", net.Unary("transpose2", joined, {{"axis", {0, 2, 3, 1}}})));
  CHECK(net.Optimized(y) == "_conv2d split _binary _binary _upsample_concat abs sqrt");
}

TEST_CASE("quantisation with one scale stays in NHWC") {
  Net net;
  const Name conv = net.Conv(net.Input({1, 3, 4, 5}), {6, 3, 2, 2});
  const Name real = net.Op("fake_dequantize_max_abs", {{"X", {conv}}, {"Scale", {net.Number(90)}}},
                           {{"max_range", 127.0f}});
  const char* round = "fake_quantize_dequantize_moving_average_abs_max";
  const Name y = net.Op(round, {{"X", {real}}, {"InScale", {net.Number(2)}}}, {{"bit_length", 3}});
  CHECK(net.Optimized(net.Conv(y, {2, 6, 1, 1})) == "_conv2d _round _conv2d _transpose");
}

TEST_CASE("a shuffle of channels stays in NHWC, even one that only looks like it") {
  Net net;
  const Name x = net.Conv(net.Input({2, 3, 4, 6}), {12, 3, 3, 3});
  const auto spelled = [&](const IntList& first, const IntList& last) {
    const Name parts = net.Unary("reshape2", x, {{"shape", first}});
    return net.Unary("reshape2", net.Unary("transpose2", parts, {{"axis", {0, 2, 1, 3, 4}}}),
                     {{"shape", last}});
  };
  for (const Name& y :
       {net.Unary("channel_shuffle", x, {{"groups", 3}}), spelled({0, 2, 6, 4, 6}, {0, 12, 4, -1}),
        spelled({0, 4, -1, 4, 6}, {2, 12, 4, 6}), spelled({1, 4, 6, 4, 6}, {2, 12, 4, 6}),
        spelled({2, 2, 6, 4, 6}, {2, 12, 6, 4})}) {
    CHECK(net.Optimized(net.Conv(y, {5, 12, 1, 1})) == "_conv2d _shuffle _conv2d _transpose");
  }
}

TEST_CASE("each pixel's class is found in NHWC") {
  Net net;
  const Name scores = net.Conv(net.Input({2, 3, 4, 6}), {19, 3, 3, 3});
  CHECK(net.Optimized(net.Unary("arg_max", scores, {{"axis", 1}})) == "_conv2d _arg_max");
  const Name odd =
      net.Feed(MakeTensor<float>({3, 3}, {NAN, -1, -1, NAN, -INFINITY, NAN, -3, -2, NAN}));
  CHECK(net.Optimized(net.Unary("arg_max", odd)) == "_arg_max");
}

TEST_CASE("an NHWC program needs no transposition") {
  Net net;
  Name y = net.Conv(net.Input({1, 6, 6, 3}), {6, 3, 3, 3}, {{"data_format", "NHWC"}});
  y = net.Binary("add", net.BatchNorm(y, 6, {{"data_layout", "NHWC"}}), net.Weight({6}));
  CHECK(net.Optimized(Pool(net, y, "max", {{"ksize", {2, 2}}, {"data_format", "NHWC"}})) ==
        "_conv2d _pool2d");
  CHECK(net.Optimized(net.BatchNorm(y, 6)) == "_conv2d batch_norm");
}

TEST_CASE("an empty batch goes through") {
  Net net;
  const Name y =
      net.Conv(net.Conv(net.Input({0, 8, 4, 4}), {8, 1, 3, 3}, {{"groups", 8}}), {5, 8, 1, 1});
  CHECK(net.Optimized(y) == InNhwc("_separable_conv2d"));
}

// Its output would not be empty, so its kernel would be asked for a product with no rows.
TEST_CASE("a transposed convolution of an image with no columns is refused") {
  Net net;
  net.CheckRefused(
      net.Conv(net.Input({1, 5, 4, 0}), {5, 2, 3, 3}, {{"paddings", {0, 0}}}, "conv2d_transpose"));
}

TEST_CASE("other dtypes and filters that are inputs keep the plain kernel") {
  Net net;
  const Name y = net.Op(
      "conv2d", {{"Input", {net.Input({1, 2, 4, 4})}}, {"Filter", {net.Input({3, 2, 1, 1})}}});
  CHECK(net.Optimized(y) == "conv2d");
  const Name filter =
      net.Unary("cast", net.Weight({3, 2, 1, 1}), {{"out_dtype", DataType::kFloat64}});
  const Name x = net.Input({1, 2, 4, 4}, true, DataType::kFloat64);
  CHECK(net.Optimized(net.Unary(
            "relu", net.Op("conv2d", {{"Input", {x}}, {"Filter", {filter}}}))) == "conv2d relu");
}

TEST_CASE("weights that do not fit are refused with the passes as without") {
  Net net;
  const Name x = net.Input({1, 8, 4, 4});
  const Name conv = net.Conv(x, {6, 8, 1, 1});
  SECTION("input channels") { net.CheckRefused(net.Conv(x, {6, 7, 1, 1})); }
  SECTION("groups") { net.CheckRefused(net.Conv(x, {6, 2, 1, 1}, {{"groups", 4}})); }
  SECTION("strides") { net.CheckRefused(net.Conv(x, {6, 8, 3, 3}, {{"strides", {0, 1}}})); }
  SECTION("batch norm") { net.CheckRefused(net.BatchNorm(conv, 5)); }
  SECTION("bias") { net.CheckRefused(net.Binary("add", conv, net.Weight({7}), 1)); }
  SECTION("depthwise") { net.CheckRefused(net.Conv(conv, {8, 1, 3, 3}, {{"groups", 8}})); }
}

}  // namespace
}  // namespace scull::testing
