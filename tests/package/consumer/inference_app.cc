// inference_app MODEL_FOLDER INPUT.npy EXPECTED.npy

#include "floats.h"

// Programs name the header in each of these ways.
#include "paddle/fluid/inference/api/paddle_inference_api.h"
#include "paddle/include/paddle_inference_api.h"
#include "paddle_api.h"
#include "paddle_infer_declare.h"
#include "paddle_inference_api.h"

using namespace paddle;
using namespace paddle_infer;

// Paddle leaves this name to the program.
namespace detail {
PD_INFER_DECL Floats Read(const char* path) { return ReadFloats(path); }
}  // namespace detail

int main(int, char** argv) {
  const std::string folder = argv[1];
  const Floats images = detail::Read(argv[2]);
  const Floats expected = ReadFloats(argv[3]);
  std::vector<float> scores(expected.values.size());

  paddle_infer::Config config(folder + "/inference.pdmodel", folder + "/inference.pdiparams");
  config.SetCpuMathLibraryNumThreads(4);
  auto predictor = paddle_infer::CreatePredictor(config);
  auto input = predictor->GetInputHandle(predictor->GetInputNames()[0]);
  auto output = predictor->GetOutputHandle(predictor->GetOutputNames()[0]);
  input->Reshape({10, 1, 8, 8});
  input->CopyFromCpu(images.values.data());
  predictor->Run();
  output->CopyToCpu(scores.data());

  const std::vector<int> shape = output->shape();
  return AreClose({{shape.begin(), shape.end()}, scores}, expected) ? 0 : 1;
}
