// Every scale here is a power of two, so that the plain kernels' sums are exact too and no value
// can round to another level.

#include "tests/ops/passes/pass_testing.h"

namespace scull::testing {
namespace {

using Name = Net::Name;

constexpr float kTop = 127.0f / 32;

// Whole numbers from -127 to 127, times `step`. Each slice along the first axis has both ends.
Name Levels(Net& net, const DDim& dims, float step) {
  DenseTensor values;
  float* data = values.mutable_data<float>(dims);
  for (int64_t i = 0; i < values.numel(); ++i) {
    const int64_t level = i % dims.Product(1, dims.size()) == 0 ? 127 : i * i % 509 % 255 - 127;
    data[i] = step * static_cast<float>(level);
  }
  return net.Constant(values);
}

Name Rounded(Net& net, const Name& x, int round_type = 1) {
  return net.Op("fake_quantize_dequantize_moving_average_abs_max",
                {{"X", {x}}, {"InScale", {net.Number(kTop)}}}, {{"round_type", round_type}});
}

Name Convolved(Net& net, const Name& x, const DDim& filter, AttributeMap attrs = {}) {
  attrs.try_emplace("paddings", IntList{int(filter[2] / 2), int(filter[3] / 2)});
  return net.Op("conv2d", {{"Input", {x}}, {"Filter", {Levels(net, filter, 1.0f / 512)}}}, attrs);
}

TEST_CASE("each kind of quantised convolution runs in integers") {
  Net net;
  const Name x = net.Input({2, 18, 13, 11});
  const auto check = [&](const DDim& filter, const AttributeMap& attrs) {
    CAPTURE(filter);
    CHECK(net.Optimized(Convolved(net, Rounded(net, x), filter, attrs)) ==
          "_transpose _quantize _int8_conv2d _transpose");
  };
  check({20, 18, 1, 1}, {});
  check({20, 18, 3, 3}, {{"padding_algorithm", "SAME"}, {"dilations", {2, 2}}});
  check({1, 18, 5, 2}, {{"paddings", {0, 3, 2, 1}}, {"strides", {2, 3}}});
  check({9, 6, 3, 3}, {{"groups", 3}, {"dilations", {2, 3}}});
  check({18, 1, 5, 5}, {{"groups", 18}, {"strides", {2, 1}}});
}

TEST_CASE("integer layers pass bytes on, and take in their residual and activation") {
  for (const int round_type : {0, 1}) {
    Net net;
    const auto rounded = [&](const Name& x) { return Rounded(net, x, round_type); };
    const Name first =
        rounded(net.Unary("relu", Convolved(net, rounded(net.Input({1, 3, 9, 8})), {8, 3, 3, 3})));
    const Name second = rounded(Convolved(net, first, {8, 8, 1, 1}));
    const Name sum = rounded(net.Unary("relu6", net.Binary("add", second, first)));
    CHECK(net.Optimized(Convolved(net, sum, {5, 8, 1, 1})) ==
          "_quantize _int8_conv2d _int8_conv2d _int8_conv2d _transpose");
  }
}

TEST_CASE("a residual that broadcasts is added afterwards") {
  Net net;
  const Name y = Convolved(net, Rounded(net, net.Input({2, 6, 4, 5})), {7, 6, 1, 1});
  const Name sum = net.Binary("add", y, Rounded(net, net.Input({2, 7, 1, 1})));
  CHECK(net.Optimized(Rounded(net, net.Unary("relu", sum))).ends_with("_int8_conv2d _transpose"));
}

TEST_CASE("a quantised linear layer runs in integers, unless its weights are not quantised") {
  Net net;
  const Name x = Rounded(net, net.Input({3, 5, 40}));
  const auto times = [&](const Name& matrix) {
    return net.Op("matmul_v2", {{"X", {x}}, {"Y", {matrix}}}, {{"trans_y", true}});
  };
  const Name y = net.Binary("add", times(Levels(net, {21, 40}, 1.0f / 64)), net.Weight({21}));
  CHECK(net.Optimized(net.Unary("gelu", y)) == "_quantize _int8_linear");
  CHECK(net.Optimized(times(net.Weight({21, 40}))) == "_round _linear");
  std::vector<float> nearly_levels(80, 9e-5f);
  nearly_levels[0] = nearly_levels[40] = 1;
  const Name uneven = net.Constant(MakeTensor<float>({2, 40}, nearly_levels));
  CHECK(net.Optimized(times(uneven)) == "_round _linear");
}

}  // namespace
}  // namespace scull::testing
