// lite_app cxx|mobile MODEL INPUT.npy EXPECTED.npy [SAVE_AS]

#include "floats.h"
#include "paddle_api.h"
#include "paddle_use_kernels.h"
#include "paddle_use_ops.h"

using namespace paddle::lite_api;

USE_LITE_OP(conv2d);

// Paddle-Lite leaves this name to the program.
namespace detail {
Floats Read(const char* path) { return ReadFloats(path); }
}  // namespace detail

int main(int argc, char** argv) {
  std::shared_ptr<PaddlePredictor> predictor;
  if (std::string(argv[1]) == "mobile") {
    MobileConfig config;
    config.set_model_from_file(argv[2]);
    config.set_threads(2);
    predictor = CreatePaddlePredictor<MobileConfig>(config);
  } else {
    CxxConfig config;
    config.set_model_dir(argv[2]);
    config.set_valid_places({Place{TARGET(kX86), PRECISION(kFloat)}});
    predictor = CreatePaddlePredictor<CxxConfig>(config);
  }

  const Floats input = detail::Read(argv[3]);
  std::unique_ptr<Tensor> x = predictor->GetInput(0);
  x->Resize(input.shape);
  std::copy(input.values.begin(), input.values.end(), x->mutable_data<float>());
  predictor->Run();

  std::unique_ptr<const Tensor> y = predictor->GetOutput(0);
  size_t count = 1;
  for (const int64_t size : y->shape()) count *= size;
  const Floats output = {y->shape(), {y->data<float>(), y->data<float>() + count}};
  if (argc > 5) predictor->SaveOptimizedModel(argv[5], LiteModelType::kNaiveBuffer);
  return AreClose(output, ReadFloats(argv[4])) ? 0 : 1;
}
