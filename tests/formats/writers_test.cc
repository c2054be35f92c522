// Files that Paddle's exporters, its quantisers and Paddle-Lite's converter wrote, with Paddle's
// outputs. `tests/paddle/check_writers.py --fixtures` makes them.

#include <algorithm>
#include <cmath>

#include "api/predictor.h"
#include "api/save.h"
#include "framework/formats/npy.h"
#include "tests/testing.h"

namespace scull {
namespace {

namespace fs = std::filesystem;

void CheckAgainstPaddle(Predictor predictor, const std::string& folder) {
  const std::vector<DenseTensor> outputs = predictor.Run({{"x", ReadNpy(folder + "/input_0.npy")}});
  REQUIRE(!outputs.empty());
  CHECK(!fs::exists(StrCat(folder, "/output_", outputs.size(), ".npy")));
  // Paddle ran the model before Paddle-Lite's converter rounded it to 8 bits.
  const float tolerance = fs::exists(folder + "/rounded") ? 6e-2F : 3e-4F;
  for (size_t index = 0; index < outputs.size(); ++index) {
    const DenseTensor expected = ReadNpy(StrCat(folder, "/output_", index, ".npy"));
    REQUIRE(outputs[index].dims() == expected.dims());
    const std::vector<float> got = ToVector<float>(outputs[index]);
    const std::vector<float> wanted = ToVector<float>(expected);
    float error = 0;
    float size = 0;
    for (size_t i = 0; i < got.size(); ++i) {
      error = std::hypot(error, got[i] - wanted[i]);
      size = std::hypot(size, wanted[i]);
    }
    CHECK(error <= tolerance * size);
  }
}

TEST_CASE("what the real tools write gives Paddle's outputs, and does so once saved again") {
  int count = 0;
  for (const fs::path entry : fs::directory_iterator("tests/fixtures/writers")) {
    if (AsText(entry.filename()).starts_with("training")) continue;
    const std::string folder = AsText(entry);
    INFO(folder);
    for (const bool optimize : {false, true}) {
      CheckAgainstPaddle(Predictor(folder, {.optimize = optimize}), folder);
    }
    const testing::TempFolder saved;
    SaveModel(LoadModel(folder), saved / "model");
    CheckAgainstPaddle(Predictor(saved.path()), folder);
    ++count;
  }
  CHECK(count > 0);
}

TEST_CASE("a training program gets advice to export") {
  const std::string name = GENERATE("adam", "adam.pir", "forward", "forward.pir");
  CHECK_THROWS_WITH(Predictor("tests/fixtures/writers/training." + name),
                    Says("Export an inference model") && !Says("plug-in"));
}

}  // namespace
}  // namespace scull
