// Sequences: 1-d convolutions, and caches that grow.

#include "tests/ops/passes/pass_testing.h"

namespace scull::testing {
namespace {

using Name = Net::Name;

template <typename Build>
Name WithUnitAxes(Net& net, const Name& x, const IntList& axes, const Build& build) {
  return net.Unary("squeeze2", build(net.Unary("unsqueeze2", x, {{"axes", axes}})),
                   {{"axes", axes}});
}

Name Conv1d(Net& net, const Name& x, int64_t in, int64_t out, int64_t size) {
  return WithUnitAxes(net, x, {-2}, [&](const Name& image) {
    return net.Binary("add", net.Conv(image, {out, in, 1, size}), net.Weight({out}), 1);
  });
}

TEST_CASE("1-d convolutions stay in one layout, and take in what follows") {
  Net net;
  const Name padded = WithUnitAxes(net, net.Input({2, 5, 19}), {3, 4}, [&](const Name& volume) {
    return net.Unary("pad3d", volume, {{"mode", "reflect"}, {"paddings", {0, 0, 0, 0, 3, 2}}});
  });
  const Name first = net.Unary("leaky_relu", Conv1d(net, padded, 5, 6, 3));
  const Name longer = WithUnitAxes(net, first, {-1}, [&](const Name& image) {
    const AttributeMap attrs = {
        {"strides", {4, 1}}, {"paddings", {2, 1, 0, 0}}, {"output_padding", {1, 0}}};
    return net.Conv(image, {6, 7, 8, 1}, attrs, "conv2d_transpose");
  });
  const Name normal = net.BatchNorm(Conv1d(net, longer, 7, 7, 5), 7);
  const Name sum = net.Binary("mul", net.Binary("add", normal, longer), net.Weight({7, 1}));
  const Name joined = net.Op("concat", {{"X", {sum, longer}}}, {{"axis", 1}});
  CHECK(net.Optimized(Conv1d(net, joined, 14, 1, 7)) ==
        "unsqueeze2 pad2d _transpose _conv2d _conv2d _conv2d _binary _upsample_concat _conv2d "
        "_transpose flatten_contiguous_range");
}

TEST_CASE("a convolution that fills the unit axis is left as it is") {
  Net net;
  const Name y = WithUnitAxes(net, net.Input({1, 5, 8}), {2}, [&](const Name& image) {
    return net.Conv(image, {6, 5, 1, 3}, {{"paddings", {1, 1}}});
  });
  CHECK(net.Optimized(y).ends_with("squeeze2"));
}

Name Joined(Net& net, const Name& cache, const Name& entry, int axis) {
  if (axis < 1) return net.Op("concat", {{"X", {cache, entry}}}, {{"axis", axis}});
  const AttributeMap filling = {{"shape", {1}}, {"value", axis}, {"dtype", DataType::kInt32}};
  return net.Op("concat",
                {{"X", {cache, entry}}, {"axis", {net.Op("fill_constant", {}, filling)}}});
}

TEST_CASE("a loop's cache grows along any axis, from any length") {
  for (const int axis : {0, 1, -2, 3}) {
    for (const int64_t length : {0, 1, 9}) {
      CAPTURE(axis, length);
      DDim dims = {2, 3, 2, 4};
      Net net;
      dims[dims.Axis(axis)] = 1;
      const Name entry = net.Input(dims);
      dims[dims.Axis(axis)] = length;
      const Name start = net.Input(dims), cache = net.Unary("assign", start);
      net.Loop(cache, [&] {
        const Name sizes = net.Unary("cast", net.Op("shape", {{"Input", {cache}}}),
                                     {{"out_dtype", DataType::kFloat32}});
        return Joined(net, cache, net.Binary("add", entry, sizes), axis);
      });
      CHECK(net.Optimized({cache, start}).find("_append") != std::string::npos);
    }
  }
}

TEST_CASE("a model's own cache grows where it lies, and earlier results stay as they were") {
  Model model;
  Block& block = model.program.blocks[0];
  block.vars["x"] = {.dtype = DataType::kFloat32, .dims = {{1, 2}}};
  block.vars["cache"].persistable = true;
  model.weights["cache"] = MakeTensor({20, 2}, std::vector<float>(40));
  model.program.AddFeed("x", 0);
  block.ops.push_back({"concat", {{"X", {"cache", "x"}}}, {{"Out", {"cache"}}}});
  model.program.AddFetch("cache", 0);
  Predictor predictor(model);
  std::vector<float> want(40);
  std::vector<DenseTensor> results;
  for (int run = 0; run < 30; ++run) {
    const std::vector<float> entry = {static_cast<float>(run), -1};
    want.insert(want.end(), entry.begin(), entry.end());
    results.push_back(predictor.Run({{"x", MakeTensor({1, 2}, entry)}})[0]);
    CHECK(ToVector<float>(results.back()) == want);
    results.back().data<float>()[0] = 7;
  }
  CHECK(results[3].dims() == DDim{24, 2});
  const Profile profile = predictor.RunWithProfile();
  CHECK(std::ranges::count(profile, "_append", &OpTiming::type) == 1);
}

}  // namespace
}  // namespace scull::testing
