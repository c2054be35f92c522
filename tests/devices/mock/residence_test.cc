// Published networks stay on the device. Their weights are made up, since only places matter.

#include "api/model_io.h"
#include "tests/devices/device_testing.h"
#include "tests/devices/mock/mock_context.h"

namespace scull::testing {
namespace {

// Positive, as a variance must be, and small enough that a layer's sums stay near its inputs.
DenseTensor MadeUpWeight(const VarDesc& declared) {
  const DDim dims = make_ddim(declared.dims.value());
  DenseTensor weight = Noise(dims);
  const float size = dims.size() < 2 ? 1 : static_cast<float>(dims[0]) / dims.Product();
  for (float& value : std::span(weight.data<float>(), weight.numel())) {
    value = dims.size() < 2 ? 0.75F + value / 4 : value * std::sqrt(size);
  }
  return TransDataType(weight, declared.dtype);
}

Model WithMadeUpWeights(const std::filesystem::path& folder) {
  Model model{OpenModel(folder.string()).program, {}};
  for (const auto& [name, declared] : model.program.blocks[0].vars) {
    const bool is_weight = declared.persistable && declared.kind == VarKind::kDenseTensor;
    if (is_weight) model.weights[name] = MadeUpWeight(declared);
  }
  return model;
}

// An op that fell back to the CPU would have to read its inputs from the device.
TEST_CASE("OCR, table and detection models leave the device only for NMS and loop conditions") {
  static constexpr int kNmsInputs = 2;
  static constexpr int kConditions = 2 * 501;  // of the loop and of its early exit, in each pass
  const auto [name, inputs, reads] = GENERATE(table<std::string, std::vector<DDim>, int>({
      {"ch_PP-OCRv4_det", {{1, 3, 64, 64}}, 1},
      {"ch_PP-OCRv4_rec", {{1, 3, 48, 64}}, 1},
      {"PP-OCRv5_mobile_det_pir", {{1, 3, 64, 64}}, 1},
      {"PP-OCRv5_mobile_rec_pir", {{1, 3, 48, 64}}, 1},
      {"SLANet", {{1, 3, 64, 64}}, 2},
      {"SLANet_pir", {{1, 3, 64, 64}}, 2 + kConditions},
      {"picodet_s_320_pedestrian", {{1, 3, 320, 320}, {1, 2}}, kNmsInputs},
      {"ssd_mobilenet_v1_fluid", {{1, 3, 300, 300}}, kNmsInputs},
  }));
  INFO(name);
  Predictor predictor(WithMadeUpWeights(Corpus() / "programs" / name), {.place = Place("mock")},
                      GENERATE(Predictor::DeviceSettings(), kInHalf));
  for (int i = 0; i < std::ssize(inputs); ++i) predictor.Input(i) = Noise(inputs[i]);
  mock_counters() = {};
  predictor.Run();
  CHECK(mock_counters().copies_out > 0);
  CHECK(mock_counters().copies_out <= reads);
}

}  // namespace
}  // namespace scull::testing
