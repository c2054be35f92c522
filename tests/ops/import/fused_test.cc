// What the op cases of Paddle's fused ops cannot show: users' ops of their names, and saving.

#include "api/save.h"
#include "api/scull.h"
#include "framework/core/log.h"
#include "tests/testing.h"

namespace scull {
namespace {

using Floats = std::vector<float>;

// The ops read the inputs, and write y.
Model ModelOf(const std::vector<OpDesc>& ops, const NamedTensors& inputs) {
  Model model;
  Block& block = model.program.blocks[0];
  for (const auto& [name, tensor] : inputs) {
    block.vars[name] = {.dtype = tensor.dtype(), .dims = vectorize(tensor.dims())};
    model.program.AddFeed(name, static_cast<int>(block.ops.size()));
  }
  block.ops.insert(block.ops.end(), ops.begin(), ops.end());
  model.program.AddFetch("y", 0);
  return model;
}

Floats ResultOf(const Model& model, const NamedTensors& inputs) {
  return ToVector<float>(Predictor(model).Run(inputs).at(0));
}

template <typename T, typename Context>
void PassOn(const Context&, const DenseTensor& x, DenseTensor* out) {
  out->ShareBufferWith(x);
}

void KeepShape(InferShapeContext& c) { c.SetOutputDim("Out", c.GetInputDim("X")); }

SCULL_PURE_OP(fused_softplus, "X.").Input("X").Output("Out").Shape(KeepShape);
SCULL_REGISTER_KERNEL(fused_softplus, CPU, ALL_LAYOUT, PassOn, float);

TEST_CASE("a user's op of a fused op's name is not lowered, nor are its attributes") {
  const NamedTensors inputs = {{"x", MakeTensor<float>({2}, {-1, 2})}};
  Model model =
      ModelOf({{"fused_softplus", {{"X", {"x"}}}, {{"Out", {"y"}}}, {{"fuse_activation", "relu"}}}},
              inputs);
  model.program.origin = Origin::kFile;
  CHECK(ResultOf(model, inputs) == Floats{-1, 2});
}

TEST_CASE("a fused convolution keeps its bias before its activation when it is saved") {
  const NamedTensors inputs = {{"x", MakeTensor<float>({1, 1, 1, 2}, {-1, 2})},
                               {"w", MakeTensor<float>({1, 1, 1, 1}, {2})},
                               {"b", MakeTensor<float>({1}, {1})}};
  const OpDesc fused{"fused_conv2d",
                     {{"Input", {"x"}}, {"Filter", {"w"}}, {"Bias", {"b"}}},
                     {{"Output", {"y"}}},
                     {{"strides", {1, 1}},
                      {"paddings", {0, 0}},
                      {"dilations", {1, 1}},
                      {"fuse_activation", "relu"}}};
  // A plain convolution's bias makes saving rewrite the program.
  const OpDesc plain{"conv2d", fused.inputs, {{"Output", {"unused"}}}};
  const bool is_rewritten = GENERATE(false, true);
  const testing::TempFolder folder;
  SaveModel(ModelOf(is_rewritten ? std::vector{plain, fused} : std::vector{fused}, inputs),
            folder / "model");
  const Model saved = LoadModel(folder / "model");
  CHECK(ResultOf(saved, inputs) == Floats{0, 5});
  CHECK(std::ranges::count(saved.program.blocks[0].ops, fused.type, &OpDesc::type) ==
        !is_rewritten);
}

TEST_CASE("missing ops are reported before a fused op's attributes") {
  const NamedTensors inputs = {{"x", MakeTensor<float>({1}, {1})}};
  const Model model = ModelOf(
      {{"quantize", {{"Input", {"x"}}}, {{"Output", {"q"}}}},
       {"fused_matmul", {{"X", {"q"}}, {"Y", {"q"}}}, {{"Out", {"y"}}}, {{"Scale_x", 2.0F}}}},
      inputs);
  CHECK_THROWS_WITH(Predictor(model), Says("a plug-in could supply: quantize"));
}

TEST_CASE("a transformer's step must lie in its cache") {
  OpDesc op{"fused_multi_transformer",
            {{"CacheKV", {"cache"}}, {"TimeStep", {"step"}}},
            {{"Out", {"y"}}}};
  for (const char* slot :
       {"X", "LnScale", "QKVW", "OutLinearW", "FFNLnScale", "FFN1Weight", "FFN2Weight"}) {
    op.inputs[slot] = {"x"};
  }
  for (const int step : {-1, 1, INT32_MAX}) {
    const NamedTensors inputs = {{"x", MakeTensor<float>({1, 1, 1}, {1})},
                                 {"cache", MakeTensor({2, 1, 1, 1, 4}, Floats(8))},
                                 {"step", MakeTensor<int32_t>({1}, {step})}};
    CHECK_THROWS_WITH(ResultOf(ModelOf({op}, inputs), inputs), Says("or the cache is full"));
  }
}

TEST_CASE("a transformer from Paddle 3 with no mask gets a warning") {
  const NamedTensors inputs = {{"x", MakeTensor<float>({1, 1, 1}, {1})}};
  OpDesc op{"fused_multi_transformer", {}, {{"Out", {"y"}}}};
  for (const char* slot :
       {"X", "LnScale", "QKVW", "OutLinearW", "FFNLnScale", "FFN1Weight", "FFN2Weight"}) {
    op.inputs[slot] = {"x"};
  }
  std::string warning;
  SetWarningHandler([&](std::string_view text) { warning = text; });
  const Predictor from_paddle2(ModelOf({op}, inputs));
  CHECK(warning == "");
  op.attrs["norm_type"] = "layernorm";
  const Predictor from_paddle3(ModelOf({op}, inputs));
  SetWarningHandler({});
  CHECK_THAT(warning, Says("would be causal"));
}

}  // namespace
}  // namespace scull
