#include "api/predictor.h"
#include "framework/program/builder.h"
#include "tests/testing.h"

using namespace scull;

TEST_CASE("x[i] keeps its axis in a program from before 0-d tensors") {
  ProgramBuilder builder;
  const Value x = builder.Input("x", DataType::kInt64, {3});
  const Value last =
      builder.Op("slice", {{"Input", x}},
                 {{"axes", {0}}, {"starts", {2}}, {"ends", {3}}, {"decrease_axis", {0}}});
  builder.Output(builder.Op("stack", {{"X", {last, last}}}));

  const bool is_old = GENERATE(true, false);
  Model model = builder.Build();
  model.program.version = is_old ? 2'004'002 : 2'006'002;
  model.program.blocks[0].vars.at(last.name()).dims = LongList{1};

  Predictor predictor(model, {.optimize = GENERATE(true, false)});
  predictor.Input(0) = MakeTensor<int64_t>({3}, {5, 6, 7});
  predictor.Run();
  CHECK(predictor.Output(0).dims() == (is_old ? DDim{2, 1} : DDim{2}));
  CHECK(ToVector<int64_t>(predictor.Output(0)) == LongList{7, 7});
}
