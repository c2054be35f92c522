// The passes over matrix products and element-wise work, against the plain kernels.
#include <algorithm>

#include "tests/ops/passes/pass_testing.h"

namespace scull::testing {
namespace {

using Name = Net::Name;

Name Product(Net& net, const char* type, const Name& x, const Name& y,
             const AttributeMap& attrs = {}) {
  return net.Op(type, {{"X", {x}}, {"Y", {y}}}, attrs);
}

TEST_CASE("each spelling of a linear layer is one op") {
  Net net;
  const Name x = net.Input({2, 5, 7}), skip = net.Input({2, 5, 9});
  const auto finish = [&](const Name& y) {
    return net.Unary("gelu", net.Binary("add", skip, net.Binary("add", y, net.Weight({9}), 2)));
  };
  for (const Name& y :
       {Product(net, "matmul_v2", x, net.Weight({7, 9})),
        Product(net, "matmul", x, net.Weight({9, 7}), {{"transpose_Y", true}, {"alpha", 0.5f}}),
        Product(net, "mul", x, net.Weight({7, 9}), {{"x_num_col_dims", 2}})}) {
    CHECK(net.Optimized(finish(y)) == "_linear");
  }
  CHECK(net.Optimized(Product(net, "matmul_v2", x, net.Weight({7}))) == "_linear");
  const Name fc =
      net.Op("fc", {{"Input", {x}}, {"W", {net.Weight({35, 4})}}, {"Bias", {net.Weight({1, 4})}}},
             {{"activation_type", "relu6"}, {"alpha", 0.5f}});
  CHECK(net.Optimized(fc) == "_linear");
  net.CheckRefused(Product(net, "matmul_v2", x, net.Weight({6, 9})));
}

TEST_CASE("a bias placed by axis is fused only where that is surely the last") {
  Net net;
  const bool has_rank = GENERATE(true, false);
  const Name y = Product(net, "matmul_v2", net.Input({2, 6, 7}, has_rank), net.Weight({7, 6}));
  CHECK(net.Optimized(net.Binary("add", y, net.Weight({6}), 1)) == "_linear elementwise_add");
  CHECK(net.Optimized(net.Binary("add", y, net.Weight({6}), 2)) ==
        (has_rank ? "_linear" : "_linear elementwise_add"));
  CHECK(net.Optimized(net.Binary("add", y, net.Weight({6}))) == "_linear");
  CHECK(net.Optimized(net.Binary("add", y, net.Weight({3, 1, 1, 6}))) == "_linear");
}

TEST_CASE("products of two activations broadcast, and take vectors and empty matrices") {
  const std::pair<DDim, DDim> shapes[] = {{{2, 1, 5, 7}, {3, 7, 9}}, {{7}, {2, 7, 3}},
                                          {{2, 4, 7}, {7}},          {{7}, {7}},
                                          {{3, 0}, {0, 4}},          {{40, 70}, {70, 130}}};
  for (auto [x, y] : shapes) {
    for (const bool transposed : {false, true}) {
      CAPTURE(x, y, transposed);
      if (transposed && y.size() > 1) std::swap(y[y.size() - 1], y[y.size() - 2]);
      Net net;
      CHECK(net.Optimized(Product(net, "matmul_v2", net.Input(x), net.Input(y),
                                  {{"trans_y", transposed}})) == "_matmul");
    }
  }
}

TEST_CASE("arithmetic broadcasts either operand and takes in an activation") {
  const std::pair<DDim, DDim> shapes[] = {{{3, 5000}, {3, 1}}, {{2, 1, 700, 9}, {3, 1, 9}},
                                          {{1}, {9001}},       {{4, 1}, {1, 5}},
                                          {{1}, {1, 1}},       {{0, 3}, {3}}};
  for (const auto& [x, y] : shapes) {
    for (const char* operation : {"add", "sub", "mul", "div"}) {
      CAPTURE(x, y, operation);
      Net net;
      CHECK(net.Optimized(net.Unary("tanh", net.Binary(operation, net.Input(x), net.Input(y)))) ==
            "_binary");
    }
  }
  Net net;
  const Name integers = net.Input({4}, true, DataType::kInt64);
  CHECK(net.Optimized(net.Binary("add", integers, integers)) == "elementwise_add");
}

TEST_CASE("every transposition of four axes") {
  for (const DDim& dims : {DDim{2, 261, 3, 5}, DDim{3, 1, 2, 270}}) {
    IntList order = {0, 1, 2, 3};
    do {
      CAPTURE(dims, order);
      Net net;
      CHECK(net.Optimized(net.Unary("transpose2", net.Input(dims), {{"axis", order}})) ==
            "_transpose");
    } while (std::ranges::next_permutation(order).found);
  }
}

TEST_CASE("softmax and layer norm along each axis") {
  for (const int axis : {0, 1, 2}) {
    Net net;
    const DDim dims = {3, 10, 67};
    const Name x = net.Input(dims);
    CHECK(net.Optimized(net.Unary("softmax", x, {{"axis", axis - 3}})) == "_softmax");
    const Name scale = net.Weight({dims.Product(axis, 3)});
    CHECK(net.Optimized(net.Op("layer_norm", {{"X", {x}}, {"Scale", {scale}}},
                               {{"begin_norm_axis", axis}})) == "_layer_norm");
  }
}

TEST_CASE("an op overwrites its input only if nothing reads that, or a view of it, later") {
  Net net;
  const Name y = Product(net, "matmul_v2", net.Input({4, 7}), net.Weight({7, 6}));
  const Name view = net.Unary("reshape2", y, {{"shape", {4, 6}}});
  const Name first = net.Unary("softmax", y), second = net.Unary("tanh", y);
  CHECK(net.Optimized({first, second}) == "_linear _softmax _activate");
  CHECK(net.Optimized(net.Binary("mul", first, view)) == "_linear reshape2 _softmax _binary");
  CHECK(net.Optimized({y, first}) == "_linear _softmax");
}

TEST_CASE("the bodies of loops are optimised, each with constants of its own") {
  Net net;
  const Name state = net.Unary("exp", net.Input({2, 6})), weight = net.Weight({6, 6});
  for (const float factor : {0.5f, 2.0f}) {
    net.Loop(state, [&] {
      const Name y = Product(net, "matmul_v2", net.Unary("assign", state), weight);
      return net.Unary("tanh", net.Unary("scale", y, {{"scale", factor}}));
    });
  }
  const std::string types = net.Optimized(state);
  CHECK_THAT(types, Says("_linear") && !Says("matmul") && !Says("tanh"));
}

TEST_CASE("a weight that is used twice is packed once") {
  Net net;
  const Name weight = net.Weight({6, 6});
  const Name y =
      Product(net, "matmul_v2", Product(net, "matmul_v2", net.Input({2, 6}), weight), weight);
  CHECK(net.Optimized(y) == "_linear _linear");
  CHECK(net.Compiled(y).weights.size() == 1);
}

TEST_CASE("folding does not keep a copy of a shared weight for each of its readers") {
  constexpr size_t kWeightBytes = 1 << 20, kReaders = 200;
  Net net;
  const Name weight = net.Weight({kWeightBytes / sizeof(float)});
  Name y = net.Input({1});
  for (size_t i = 0; i < kReaders; ++i) y = net.Binary("add", y, net.Unary("abs", weight));
  size_t bytes = 0;
  for (const auto& [name, constant] : net.Compiled(y).weights) bytes += constant.bytes();
  CHECK(bytes < kReaders / 2 * kWeightBytes);
}

TEST_CASE("a long chain that reads one constant becomes one op") {
  Net net;
  const Name factor = net.Number(-1);
  Name y = net.Input({3});
  for (int i = 0; i < 20'000; ++i) y = net.Binary("mul", y, factor);
  CHECK(net.Compiled(y).program.blocks[0].ops.size() == 3);  // with feed and fetch
}

TEST_CASE("arithmetic that is then rounded or compared is done as it is written") {
  Net net;
  const Name index = net.Feed(MakeTensor<float>({4}, {0, 41, 82, 164})), width = net.Number(41);
  const Name row = net.Binary("div", index, width);
  CHECK(net.Optimized(row) == "_activate");
  CHECK(net.Optimized(net.Unary("floor", row)) == "_binary floor");
  CHECK(net.Optimized(Product(net, "equal", row, net.Number(1))) == "_binary equal");
  const Name twice = net.Binary("div", net.Binary("add", index, index), width);
  const Name column = net.Unary("reshape2", twice, {{"shape", {4, 1}}});
  CHECK(net.Optimized(net.Unary("cast", column, {{"out_dtype", DataType::kInt32}})) ==
        "_binary _binary reshape2 cast");
}

TEST_CASE("scalar steps are not joined into an infinite one") {
  Net net;
  const Name hidden = net.Binary("sub", net.Number(1), net.Feed(MakeTensor<float>({2}, {0, 1})));
  const Name mask = net.Unary("scale", hidden, {{"scale", -3e38f}});
  CHECK(net.Optimized(net.Unary("scale", mask, {{"scale", 8.0f}})) == "_binary _activate");
}

TEST_CASE("copies go, unless the host knows them by name") {
  Net net;
  const Name x = net.Input({5});
  const Name copy = net.Unary(
      "assign", net.Unary("dropout", x, {{"dropout_implementation", "upscale_in_train"}}));
  CHECK(net.Optimized(net.Unary("exp", copy)) == "exp");
  CHECK(net.Optimized(copy) == "assign");
}

TEST_CASE("an LSTM is split by layer, unless its last state is wanted") {
  Net net;
  constexpr int kHidden = 5;
  std::vector<Name> weights;
  for (const int inputs : {7, 7, 2 * kHidden, 2 * kHidden}) {
    weights.push_back(net.Weight({4 * kHidden, inputs}));
    weights.push_back(net.Weight({4 * kHidden, kHidden}));
  }
  for (int i = 0; i < 8; ++i) weights.push_back(net.Weight({4 * kHidden}));
  const Name out = net.NewVariable(), last_h = net.NewVariable(), last_c = net.NewVariable();
  net.Add({"rnn",
           {{"Input", {net.Input({6, 3, 7})}},
            {"PreState", {net.Input({4, 3, kHidden}), net.Input({4, 3, kHidden})}},
            {"WeightList", weights}},
           {{"Out", {out}}, {"State", {last_h, last_c}}},
           {{"mode", "LSTM"}, {"hidden_size", kHidden}, {"num_layers", 2}, {"is_bidirec", true}}});
  CHECK(net.Optimized(out) == "_linear _linear _lstm _linear _linear _lstm");
  CHECK(net.Optimized({out, last_c}) == "rnn");
}

}  // namespace
}  // namespace scull::testing
