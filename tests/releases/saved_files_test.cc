// Files that earlier releases wrote. They are never written again: see the README beside them.

#include "api/scull.h"
#include "tests/testing.h"

using namespace scull;

namespace {

const std::string kVersion1 = "tests/fixtures/releases/2c771f5/";

}  // namespace

TEST_CASE("a model that release 2c771f5 saved opens whole, in each format") {
  const std::string path = kVersion1 + GENERATE("combined/m", "safetensors/m", "separate", "fp16/m",
                                                "text/m.pbtxt", "lite.nb", "lite_protobuf");
  INFO(path);
  Predictor predictor(path, {.optimize = GENERATE(true, false)});
  REQUIRE(predictor.inputs().size() == 1);
  CHECK(predictor.inputs()[0].dims == std::vector<int64_t>{-1, 2});
  // relu(x @ [[1, 2, 3], [4, 5, -6]] + [0.5, 0, 1]), and the trace of that with an offset of 1.
  const auto& outputs = predictor.Run({{"x", MakeTensor<float>({2, 2}, {1, 1, 2, 0})}});
  CHECK(ToVector<float>(outputs.at(0)) == FloatList{5.5, 7, 0, 2.5, 4, 7});
  CHECK(ToVector<float>(outputs.at(1)) == FloatList{7 + 7});
}

TEST_CASE("a loop that release 2c771f5 converted from Paddle 3 still runs") {
  Predictor predictor(kVersion1 + "loop", {.optimize = GENERATE(true, false)});
  // The sum of x, 2x and 3x.
  CHECK(ToVector<float>(predictor.Run({{"x", MakeTensor<float>({2}, {3, 4})}})[0]) ==
        FloatList{18, 24});
}

TEST_CASE("a tensor record that release 2c771f5 saved keeps its sequences") {
  Scope scope;
  OpRegistry::CreateOp("load", {}, {{"Out", {"t"}}},
                       {{"file_path", kVersion1 + "sequences.record"}})
      ->Run(scope, CPUPlace());
  const auto& tensor = scope.FindVar("t")->Get<DenseTensor>();
  CHECK(ToVector<int64_t>(tensor) == LongList{7, 8, 9});
  CHECK(tensor.lod() == LoD{{0, 1, 3}});
}
