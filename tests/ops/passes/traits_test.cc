// What the passes make of declarations, users' too, and what they say of the ops that they leave.

#include "framework/core/cpu_context.h"
#include "framework/registry/kernel_function.h"
#include "framework/registry/op_builder.h"
#include "ops/passes/fusion.h"
#include "tests/ops/passes/pass_testing.h"

namespace scull::testing {
namespace {

using Name = Net::Name;

void LikeX(InferShapeContext& context) { context.SetOutputDim("Out", context.GetInputDim("X")); }
void Slots(OpBuilder& op) { op.Input("X").Output("Out").Shape(LikeX); }

template <typename T, typename Context>
void Twice(const Context& ctx, const DenseTensor& x, DenseTensor* out) {
  T* result = ctx.template Alloc<T>(out);
  for (int64_t i = 0; i < x.numel(); ++i) result[i] = 2 * x.data<T>()[i];
}

// Each element less the first along the axis.
template <typename T, typename Context>
void Rebase(const Context& ctx, const DenseTensor& x, int axis, DenseTensor* out) {
  const int64_t step = x.dims().Strides().at(axis), length = x.dims().at(axis);
  T* result = ctx.template Alloc<T>(out);
  for (int64_t i = 0; i < x.numel(); ++i) {
    result[i] = x.data<T>()[i] - x.data<T>()[i - i / step % length * step];
  }
}

struct Pass : OperatorBase {
  using OperatorBase::OperatorBase;
  void RunImpl(const Scope& scope, const Place&) const override {
    *scope.FindVar(Output("Out"))->GetMutable<DenseTensor>() =
        scope.FindVar(Input("X"))->Get<DenseTensor>();
  }
};

struct PassMaker : OpProtoAndCheckerMaker {
  void Make() override {
    AddInput("X");
    AddOutput("Out");
  }
};

// clang-format off
SCULL_PURE_OP(silent, "").With(Slots);
SCULL_OP(typed, "").With(Slots).TypeOf("X");
SCULL_PURE_OP(twice, "2 * X.")
    .Input("X")
    .Output("Out")
    .Shape(LikeX)
    .Elementwise();
SCULL_PURE_OP(rebase, "").With(Slots).TypeOf("X").RankOf("X").Attr<int>("axis").IsAxis().LayoutAgnostic();
REGISTER_OPERATOR(from_maker, Pass, PassMaker);
SCULL_OP_TRAITS(from_maker).Output("Out").TypeOf("X").RankOf("X");
SCULL_OP_TRAITS(not_registered).Elementwise();
// clang-format on

SCULL_REGISTER_KERNEL(silent, CPU, ALL_LAYOUT, Twice, float);
SCULL_REGISTER_KERNEL(typed, CPU, ALL_LAYOUT, Twice, float);
SCULL_REGISTER_KERNEL(twice, CPU, ALL_LAYOUT, Twice, float);
SCULL_REGISTER_KERNEL(rebase, CPU, ALL_LAYOUT, Rebase, float);

// These two hold where the last axis has one element.
const Pattern kScan = Op("cummax", {"x"}), kCastOfScan = Op("cast", {Op("cummax", {"x"})});
bool DropScan(Match& match) { return match.Replace({"assign", {{"X", {match["x"]}}}}); }
bool CastOnly(Match& match) {
  return match.Replace({"cast", {{"X", {match["x"]}}}, {}, match.root->attrs});
}
SCULL_FUSION(kEarly, "assign", kScan, DropScan);
SCULL_FUSION(kEarly, "cast", kCastOfScan, CastOnly);

Name Product(Net& net, const Name& x, const Name& y, const AttributeMap& attrs = {}) {
  return net.Op("matmul_v2", {{"X", {x}}, {"Y", {y}}}, attrs);
}

std::string Reasons(const Net& net, const Name& output) {
  std::vector<PlainOp> plain_ops;
  net.Compiled(output, &plain_ops);
  std::string text;
  for (const PlainOp& op : plain_ops) text += StrCat(op.type, ": ", op.reason, ". ");
  return text;
}

TEST_CASE("tuned kernels follow a user's op that declares its result") {
  Net net;
  const auto after = [&](const char* type) {
    const Name x = net.Unary(type, net.Input({3, 3}));
    return net.Optimized(net.Unary("softmax", net.Unary("gelu", Product(net, x, x))));
  };
  CHECK(after("silent") == "silent matmul_v2 gelu softmax");
  for (const std::string type : {"typed", "twice", "from_maker"}) {
    CHECK(after(type.c_str()) == type + " _matmul _activate _softmax");
  }
  CHECK_THROWS_WITH(OpRegistry::Schema("not_registered"), Says("must follow your registration"));
}

TEST_CASE("ops that do not care for layout stay in NHWC between convolutions") {
  Net net;
  const Name image = net.Conv(net.Input({2, 3, 6, 7}), {8, 3, 3, 3});
  const auto between = [&](const char* type, const AttributeMap& attrs = {}) {
    return net.Optimized(net.Conv(net.Unary(type, image, attrs), {4, 8, 1, 1}));
  };
  CHECK(between("twice") == "_conv2d twice _conv2d _transpose");
  CHECK(between("sin") == "_conv2d sin _conv2d _transpose");
  for (const int axis : {0, 1, 2, -1}) {
    CHECK(between("rebase", {{"axis", axis}}) == "_conv2d rebase _conv2d _transpose");
    CHECK(between("softmax", {{"axis", axis}}) == "_conv2d _softmax _conv2d _transpose");
  }
  CHECK(between("silent") == "_conv2d _transpose silent _transpose _conv2d _transpose");
  const Name whole = net.Unary("cast", image, {{"out_dtype", DataType::kFloat64}});
  CHECK(net.Optimized(whole) == "_conv2d _transpose cast");
}

TEST_CASE("a variable has only the type that all of its writers agree on") {
  for (const DataType later : {DataType::kFloat32, DataType::kFloat64}) {
    Net net;
    const Name state = net.Unary("assign", net.Input({2, 3}));
    net.Loop(state,
             [&] { return net.Unary("cast", net.Unary("gelu", state), {{"out_dtype", later}}); });
    const Name result = net.Unary("softmax", state);
    const bool is_certain = later == DataType::kFloat32;
    CHECK(net.Optimized(result).ends_with(" _softmax") == is_certain);
    CHECK((Reasons(net, result).find("gelu") == std::string::npos) == is_certain);
  }
}

TEST_CASE("an op that reads a changing variable is tuned where it stands") {
  Net net;
  const Name state = net.Unary("assign", net.Input({1, 8, 4, 4}));
  const Name image = net.Conv(state, {8, 8, 3, 3}), rows = Product(net, state, net.Weight({4, 4}));
  const Name curve = net.Unary("gelu", state);
  net.Loop(state, [&] { return net.Unary("sigmoid", state); });
  for (const Name& early : {image, rows, curve}) {
    const Name late = net.Binary("add", net.Unary("scale", early, {{"scale", 2.0f}}), state);
    const std::string reasons = Reasons(net, late);
    for (const char* type : {"conv2d", "matmul", "gelu", "elementwise_add"})
      CHECK_THAT(reasons, !Says(type));
    net.Optimized(late);
  }
}

TEST_CASE("a pattern fits either order of commutative operands, and only private values") {
  Net net;
  const Name x = net.Input({2, 4}), y = net.Input({2, 4});
  const auto gated = [&](const Name& base, bool swaps) {
    const Name gate = net.Unary("sigmoid", net.Input({2, 1}));
    const Name product = swaps ? net.Binary("mul", gate, x) : net.Binary("mul", x, gate);
    return std::vector{swaps ? net.Binary("add", product, base) : net.Binary("add", base, product),
                       product};
  };
  for (const bool swaps : {false, true}) {
    CHECK(net.Optimized(gated(x, swaps)[0]) == "_activate _binary");
    CHECK(net.Optimized(gated(y, swaps)[0]) == "_activate _binary _binary");
    CHECK(net.Optimized(gated(x, swaps)) == "_activate _binary _binary");
  }
}

TEST_CASE("a pattern means an op's first output, and fits only if no other is needed") {
  Net net;
  const Name values = net.NewVariable(), indices = net.NewVariable();
  net.Add({"cummax", {{"x", {net.Input({3, 1})}}}, {{"out", {values}}, {"indices", {indices}}}});
  const auto cast = [&](const Name& x) {
    return net.Unary("cast", x, {{"out_dtype", DataType::kFloat64}});
  };
  CHECK(net.Optimized(values) == "assign");
  CHECK(net.Optimized(std::vector{values, indices}) == "cummax");
  CHECK(net.Optimized(cast(values)) == "cast");
  CHECK(net.Optimized(cast(indices)) == "cummax cast");
}

TEST_CASE("a rank is known only where it is certain") {
  Net net;
  const Name image = net.Conv(net.Input({1, 8, 3, 2}), {8, 8, 1, 1});
  const Name number = net.Unary("l1_norm", net.Input({3}));
  const Name pair = net.Op("concat", {{"X", {number, number}}});
  net.Optimized(net.Binary("add", image, net.Unary("unsqueeze2", pair, {{"axes", {0, 1, 2, 3}}})));

  // A list of two tensors gives rank 2, so neither may hold two sizes.
  const Name sizes = net.Feed(MakeTensor<int32_t>({2}, {8, 3}));
  const Name size = net.Feed(MakeTensor<int32_t>({1}, {2}));
  net.CheckRefused(net.Op("reshape2", {{"X", {image}}, {"ShapeTensor", {sizes, size}}}));
}

// 41 / 41 is 1, and 41 * (1 / 41) is just under it.
Name One(Net& net) {
  return net.Binary("div", net.Feed(MakeTensor<float>({1}, {41})), net.Number(41));
}

TEST_CASE("arithmetic stays exact before every op that takes steps") {
  Net net;
  const Name one = One(net), edge = net.Number(1), zero = net.Binary("sub", one, edge);
  net.Optimized(
      net.Op("searchsorted", {{"SortedSequence", {edge}}, {"Values", {one}}}, {{"right", true}}));
  net.Optimized(net.Unary("histogram", one, {{"bins", 2}, {"min", 0.0f}, {"max", 2.0f}}));
  net.Optimized(net.Op("range", {{"Start", {one}}, {"End", {edge}}, {"Step", {edge}}}));
  net.Optimized(net.Op("equal_all", {{"X", {one}}, {"Y", {edge}}}));
  net.Optimized(net.Op("where_index", {{"Condition", {zero}}}));
  for (const char* type : {"logical_not", "reduce_any", "reduce_all"})
    net.Optimized(net.Unary(type, zero));
  net.Optimized(net.Unary("sequence_mask", net.Binary("sub", edge, one), {{"maxlen", 1}}));
  net.Optimized(net.Unary("unique", net.Op("concat", {{"X", {one, edge}}})));
  net.Optimized(net.Op("nearest_interp_v2", {{"X", {net.Input({1, 1, 4, 4})}}, {"Scale", {one}}}));
}

TEST_CASE("arithmetic stays exact across private ops that only move it") {
  Net net;
  const Name x = net.Feed(MakeTensor<float>({1, 1, 1, 2}, {41, 82}));
  const Name whole = net.Binary("div", x, net.Number(41));
  net.Optimized(net.Unary("floor", net.Op("concat", {{"X", {whole, x}}}, {{"axis", -1}})));
}

TEST_CASE("arithmetic stays exact when the step is taken in another block") {
  Net net;
  const Name state = net.Unary("assign", net.Feed(MakeTensor<float>({1}, {0})));
  const auto add_and_floor = [&](const Name& x) {
    return net.Unary("floor", net.Binary("add", state, x));
  };
  const Name numerator = net.Feed(MakeTensor<float>({1}, {41}));
  const auto divide = [&](const Name& x) { return net.Binary("div", x, net.Number(41)); };
  Name result = state;
  SECTION("from before a loop") {
    const Name one = divide(numerator);
    net.Loop(state, [&] { return add_and_floor(one); });
  }
  SECTION("moved out of a loop") {
    net.Loop(state, [&] { return add_and_floor(divide(numerator)); });
  }
  SECTION("from inside a loop") {
    net.Loop(state, [&] { return divide(net.Binary("max", state, numerator)); });
    result = net.Unary("floor", state);
  }
  CHECK(*net.Plain({result})[0].data<float>() >= 1);
  net.Optimized(result);
}

TEST_CASE("a product takes in the scale after it") {
  Net net;
  const Name scores = Product(net, net.Input({2, 5, 7}), net.Input({2, 6, 7}), {{"trans_y", true}});
  CHECK(net.Optimized(net.Unary("scale", scores, {{"scale", 0.125f}})) == "_matmul");
  CHECK(net.Optimized(net.Unary("scale", scores, {{"scale", 0.0f}})) == "_matmul _activate");
  CHECK(net.Optimized(net.Unary("scale", scores, {{"bias", 1.0f}})) == "_matmul _activate");
}

TEST_CASE("each op that stays plain has its reason") {
  Net net;
  const Name x = net.Input({3, 3}), image = net.Input({1, 2, 5, 5});
  CHECK(Reasons(net, net.Unary("gelu", x)) == "");
  CHECK(Reasons(net, net.Unary("gelu", net.Unary("silent", x))) ==
        "silent: there is no tuned kernel for it. gelu: its dtype is not certain before the run. ");
  CHECK(Reasons(net, net.Unary("gelu", net.Input({3}, true, DataType::kFloat64))) ==
        "gelu: there is no tuned kernel for float64. ");
  CHECK(Reasons(net, net.Op("conv2d", {{"Input", {image}}, {"Filter", {image}}})) ==
        "conv2d: its filter is not a float32 constant. ");
  CHECK(Reasons(net, Product(net, x, x, {{"trans_x", true}})) ==
        "matmul_v2: it transposes its first factor. ");
  CHECK(Reasons(net, net.Op("scale", {{"X", {x}}, {"ScaleTensor", {net.Input({1})}}})) ==
        "scale: an attribute is computed in the run. ");
  CHECK_THAT(Reasons(net, net.Unary("floor", net.Unary("scale", x, {{"scale", 3.0f}}))),
             Says("scale: its result must be exact"));
}

}  // namespace
}  // namespace scull::testing
