#include "api/maths.h"
#include "api/predictor.h"
#include "api/save.h"
#include "framework/formats/npy.h"
#include "framework/program/builder.h"
#include "tests/testing.h"

using namespace scull;

TEST_CASE("an op on halves is computed in float32 and rounded once") {
  // The first whole number after which the type has only even ones.
  const auto [half, big] =
      GENERATE(std::pair(DataType::kFloat16, 2048.0f), std::pair(DataType::kBFloat16, 256.0f));
  ProgramBuilder builder;
  const Value x = builder.Input("x", half, {1, 3});
  const DenseTensor w = MakeTensor<float>({3, 2}, {1, 1, 1, 1, 1, 0});
  builder.Output(Relu(MatMul(x, builder.Parameter("w", TransDataType(w, half)))));

  Predictor predictor(builder.Build(), {.optimize = GENERATE(true, false)});
  predictor.Input(0) = TransDataType(MakeTensor<float>({1, 3}, {big, 1, 1}), half);
  const DenseTensor y = predictor.Run()[0];
  CHECK(y.dtype() == half);
  CHECK(ToVector<float>(TransDataType(y, DataType::kFloat32)) == std::vector{big + 2, big});
}

TEST_CASE("an exported network on float16 comes close to Paddle's float32 answer") {
  Model model = LoadModel("examples/digits/model");
  for (auto& [name, var] : model.program.blocks[0].vars) {
    if (var.dtype == DataType::kFloat32) var.dtype = DataType::kFloat16;
  }
  for (auto& [name, weight] : model.weights) weight = TransDataType(weight, DataType::kFloat16);

  Predictor predictor(model, {.optimize = GENERATE(true, false)});
  predictor.Input(0) = TransDataType(ReadNpy("examples/digits/images.npy"), DataType::kFloat16);
  REQUIRE(predictor.Run()[0].dtype() == DataType::kFloat16);
  const auto got = ToVector<float>(TransDataType(predictor.Output(0), DataType::kFloat32));
  const auto want = ToVector<float>(ReadNpy("examples/digits/probabilities.npy"));
  REQUIRE(got.size() == want.size());
  for (size_t i = 0; i < got.size(); ++i) CHECK(got[i] == Approx(want[i]).margin(2e-3));
}
