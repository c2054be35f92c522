#include "api/maths.h"
#include "api/predictor.h"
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
