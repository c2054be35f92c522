#include "api/scull.h"
#include "tests/testing.h"

using namespace scull;

namespace {

DenseTensor Ones(const DDim& dims) { return MakeTensor(dims, FloatList(dims.Product(), 1)); }

Value Convolve(ProgramBuilder& builder, const Value& x, const char* filter, const DDim& shape) {
  return builder.Op("conv2d", {{"Input", x}, {"Filter", builder.Parameter(filter, Ones(shape))}});
}

std::string ErrorOf(const Model& model, const PredictorOptions& options,
                    const NamedTensors& inputs) {
  try {
    Predictor(model, options).Run(inputs);
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace

TEST_CASE("a picture in the wrong layout is reported by its name, and by the program's own op") {
  ProgramBuilder builder;
  const Value image = builder.Input("image", DataType::kFloat32, {-1, 3, -1, -1});
  builder.Output(Relu(
      Convolve(builder, Relu(Convolve(builder, image, "a", {8, 3, 3, 3})), "b", {8, 8, 1, 1})));
  const NamedTensors inputs = {{"image", Ones({1, 16, 16, 3})}};
  const std::string message = ErrorOf(builder.Build(), {}, inputs);
  CHECK_THAT(message, Says("input 'image' has shape [1, 16, 16, 3], but the model declares "
                           "[-1, 3, -1, -1], with the channels second: op conv2d: "));
  CHECK(message == ErrorOf(builder.Build(), {.optimize = false}, inputs));
}

TEST_CASE("sizes that clash inside fused ops are given in the program's own layout") {
  ProgramBuilder builder;
  const Value image = builder.Input("image", DataType::kFloat32, {1, 4, -1, -1});
  const Value other = builder.Input("other", DataType::kFloat32, {1, 4, -1, -1});
  // The reshape's size is computed, as it is in real exports.
  const Value left = Convolve(builder, image, "a", {4, 4, 1, 1});
  const Value same =
      builder.Op("reshape2", {{"X", left}, {"Shape", builder.Op("shape", {{"Input", left}})}});
  builder.Output(Relu(Convolve(builder, other, "b", {4, 4, 1, 1}) +
                      Convolve(builder, same, "c", {4, 4, 1, 1})));
  const NamedTensors inputs = {{"image", Ones({1, 4, 6, 7})}, {"other", Ones({1, 4, 6, 8})}};
  const std::string message = ErrorOf(builder.Build(), {}, inputs);
  CHECK_THAT(message, Says("op elementwise_add: ") && Says("(float32[1, 4, 6, 8])") &&
                          Says("Input 'image' has shape [1, 4, 6, 7], and the model declares"));
  CHECK(message == ErrorOf(builder.Build(), {.optimize = false}, inputs));
}

TEST_CASE("any other error in a fused op names the ops that it stands for") {
  ProgramBuilder builder;
  const Value image = builder.Input("image", DataType::kFloat32, {1, 3, -1, -1});
  builder.Output(Relu(Convolve(builder, image, "a", {64, 3, 3, 3})));
  const std::string message =
      ErrorOf(builder.Build(), {.limits = {.max_activation_bytes = 1 << 16}},
              {{"image", Ones({1, 3, 32, 32})}});
  CHECK_THAT(message, Says("op conv2d + relu: the run needs") && !Says("#"));
}
