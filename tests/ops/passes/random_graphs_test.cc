// Seeded random networks, with the passes against without. They share and fetch values, broadcast
// and mix layouts far more often than real models do.
#include <random>

#include "tests/ops/passes/pass_testing.h"

namespace scull::testing {
namespace {

using Name = Net::Name;

struct Value {
  Name name;
  DDim dims;
};

class RandomNet {
 public:
  explicit RandomNet(int seed) : random_(seed) {
    const DDim dims = {OneOf({1, 1, 1, 2, 2, 2, 2, 0}), OneOf({1, 3, 4, 16}), OneOf({1, 4, 4, 7}),
                       OneOf({4, 4, 9})};
    values_.push_back({net_.Input(dims, Below(8) > 0), dims});
    filter_ = net_.Weight({dims[1], dims[1], 1, 1});
  }

  // Ops are drawn without regard to shapes, and dropped if the plain kernels refuse them.
  void Grow() {
    const Name name = Draw(Below(4) > 0 ? values_.back() : Any());
    try {
      const DDim dims = net_.Plain({name})[0].dims();
      if (dims.size() == 4 && dims.Product() < 5000) values_.push_back({name, dims});
    } catch (const Error&) {
    }
  }

  std::string Check() {
    std::set<Name> outputs = {values_.back().name};
    for (int i = Below(3); i > 0; --i) outputs.insert(Any().name);
    return net_.Optimized(std::vector(outputs.begin(), outputs.end()));
  }

 private:
  int Below(int64_t count) { return static_cast<int>(random_() % count); }
  template <typename T>
  T OneOf(std::initializer_list<T> choices) {
    return choices.begin()[Below(std::ssize(choices))];
  }
  const Value& Any() { return values_[Below(std::ssize(values_))]; }
  const char* Layout() { return Below(5) > 0 ? "NCHW" : "NHWC"; }
  const char* Operation() { return OneOf({"add", "add", "add", "sub", "mul", "mul", "max"}); }

  Name Draw(const Value& x) {
    using Step = Name (RandomNet::*)(const Value&);
    using R = RandomNet;
    const Step step =
        OneOf<Step>({&R::Conv, &R::Conv, &R::Conv, &R::Conv, &R::Activate, &R::Activate,
                     &R::WithConstant, &R::WithConstant, &R::WithValue, &R::WithValue, &R::Gate,
                     &R::ByChannel, &R::Resample, &R::Rearrange, &R::Multiply, &R::Reuse});
    return (this->*step)(x);
  }

  Name Conv(const Value& x) {
    const std::string layout = Layout();
    const int channels = static_cast<int>(x.dims[layout == "NCHW" ? 1 : 3]);
    const bool transposed = Below(8) == 0;
    const int groups = std::max(1, OneOf({1, 1, 1, channels, channels, 2}));
    const int filters = groups == channels ? groups * OneOf({1, 1, 1, 2}) : OneOf({1, 4, 4, 16});
    const int side = groups == 1 ? OneOf({1, 1, 3, 3, 2}) : OneOf({3, 3, 5, 1});
    AttributeMap attrs = {
        {"data_format", layout}, {"groups", groups}, {"paddings", {side / 2, side / 2}}};
    if (Below(5) == 0) attrs["strides"] = IntList{1 + Below(2), 1 + Below(2)};
    if (Below(8) == 0) attrs["dilations"] = IntList{1 + Below(2), 2};
    if (Below(8) == 0) attrs["paddings"] = IntList{Below(3), Below(3), Below(3), Below(3)};
    if (Below(8) == 0) attrs["padding_algorithm"] = OneOf({"SAME", "VALID"});
    const DDim dims = transposed ? DDim{channels, filters, side, side}
                                 : DDim{filters, channels / groups, side, side};
    const int64_t group_size = channels / groups;
    const float bound = 1.5f / side / std::sqrt(group_size + 1.0f);
    return net_.Op(transposed ? "conv2d_transpose" : "conv2d",
                   {{"Input", {x.name}}, {"Filter", {net_.Weight(dims, -bound, bound)}}}, attrs);
  }

  Name Activate(const Value& x) {
    return net_.Unary(OneOf({"relu", "relu6", "hard_swish", "sigmoid", "tanh", "gelu", "abs",
                             "assign", "dropout", "softmax"}),
                      x.name);
  }

  Name WithConstant(const Value& x) {
    const int first = Below(5), rank = Below(5 - first);
    DDim dims = x.dims.Slice(first, first + rank);
    for (int64_t& size : dims) size = Below(2) ? size : 1;
    const int axis = first + rank == 4 && Below(2) ? -1 : first;
    const Name constant = net_.Weight(dims, 0.5f, 1.5f);
    if (Below(3) == 0) return net_.Binary(Operation(), constant, x.name, axis);
    return net_.Binary(Below(5) ? Operation() : "div", x.name, constant, axis);
  }

  Name WithValue(const Value& x) {
    const Name other = Any().name;
    return Below(2) ? net_.Binary(Operation(), x.name, other)
                    : net_.Binary(Operation(), other, x.name);
  }

  Name Gate(const Value& x) {
    const AttributeMap pixels = {{"dim", {2, 3}}, {"keep_dim", true}};
    // A mean over no pixels is NaN without the passes, and an error with them.
    const char* type = x.dims[2] * x.dims[3] > 0 && Below(2) ? "reduce_mean" : "reduce_max";
    const Name source = Below(2) ? x.name : net_.Unary(type, x.name, pixels);
    const Name gate = net_.Unary(OneOf({"sigmoid", "hard_sigmoid"}), source);
    const Name gated = net_.Binary("mul", x.name, gate);
    return Below(2) ? gated : net_.Binary("add", gated, x.name);
  }

  Name ByChannel(const Value& x) {
    const std::string layout = Layout();
    const int64_t channels = x.dims[layout == "NCHW" ? 1 : 3];
    if (Below(3) > 0) return net_.BatchNorm(x.name, channels, {{"data_layout", layout}});
    return net_.Op("prelu", {{"X", {x.name}}, {"Alpha", {net_.Weight({channels})}}},
                   {{"mode", "channel"}, {"data_format", layout}});
  }

  Name Resample(const Value& x) {
    const std::string layout = Layout();
    Name y = x.name;
    if (Below(3) > 0) {
      y = net_.Unary("pool2d", y,
                     {{"pooling_type", OneOf({"max", "avg"})},
                      {"ksize", {2, 2}},
                      {"strides", {2, 2}},
                      {"ceil_mode", Below(2) == 0},
                      {"global_pooling", Below(4) == 0},
                      {"data_format", layout}});
      if (Below(3) == 0) return y;
    }
    return net_.Unary(
        OneOf({"nearest_interp_v2", "nearest_interp", "bilinear_interp_v2"}), y,
        {{"scale", OneOf({2.0f, 2.0f, 1.5f})}, {"align_corners", false}, {"data_layout", layout}});
  }

  Name Rearrange(const Value& x) {
    const AttributeMap axis = {{"axis", OneOf({1, 1, 0, 2, -1, -3})}};
    if (Below(2)) return net_.Op("concat", {{"X", {x.name, Any().name}}}, axis);
    if (Below(2)) {
      const IntList order = OneOf<IntList>({{0, 2, 3, 1}, {0, 3, 1, 2}, {0, 1, 3, 2}});
      return net_.Unary("transpose2", x.name, {{"axis", order}});
    }
    if (Below(2)) return net_.Unary("reshape2", x.name, {{"shape", {0, 0, 0, 0}}});
    const Name first = net_.NewVariable(), rest = net_.NewVariable();
    OpDesc split{"split", {{"X", {x.name}}}, {{"Out", {first, rest}}}, axis};
    split.attrs["sections"] = IntList{Below(3), -1};
    net_.Add(split);
    return Below(3) ? rest : first;
  }

  Name Multiply(const Value& x) {
    const Name y = Below(3) ? net_.Weight({OneOf<int64_t>({x.dims[3], 1}), x.dims[3]})
                            : net_.Unary("tanh", Any().name);
    return net_.Op("matmul_v2", {{"X", {x.name}}, {"Y", {y}}}, {{"trans_y", true}});
  }

  // One filter for many ops, in the outer block and in loops.
  Name Reuse(const Value& x) {
    const auto convolve = [&](const Name& input) {
      return net_.Op("conv2d", {{"Input", {input}}, {"Filter", {filter_}}});
    };
    if (Below(2)) return convolve(x.name);
    const Name state = net_.Unary("assign", x.name), outer = Any().name;
    net_.Loop(state, [&] {
      const Name invariant = net_.Unary("relu", convolve(outer));
      return net_.Unary("tanh", net_.Binary("add", convolve(state), invariant));
    });
    return state;
  }

  std::minstd_rand random_;
  Net net_{/*least_scale=*/1};
  std::vector<Value> values_;
  Name filter_;
};

TEST_CASE("the passes keep the results of random networks") {
  std::string types;
  for (int seed = 1; seed <= 600; ++seed) {
    CAPTURE(seed);
    RandomNet net(seed);
    for (int i = 0; i < 14; ++i) net.Grow();
    CHECK_NOTHROW(types += net.Check());
  }
  for (const char* type : {"_conv2d", "_separable_conv2d", "_linear", "_matmul", "_pool2d",
                           "_resize", "_upsample_add", "_upsample_concat", "while"}) {
    CAPTURE(type);
    CHECK(types.find(type) != std::string::npos);
  }
}

}  // namespace
}  // namespace scull::testing
