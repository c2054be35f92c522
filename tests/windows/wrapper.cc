// A host's own library, which keeps a predictor in a global, as wrappers of PaddleOCR do.

#include <optional>

#include "api/predictor.h"

namespace {
std::optional<scull::Predictor> digits;
}

extern "C" __declspec(dllexport) int ReadBlankDigits(int count) {
  digits.emplace("examples/digits/model", scull::PredictorOptions{.threads = 3});
  digits->Input(0) = scull::MakeTensor({count, 1, 8, 8}, std::vector<float>(64 * count));
  return static_cast<int>(digits->Run()[0].dims()[0]);
}

// The second replaces a predictor whose workers cannot have started.
[[maybe_unused]] static const int kReadWhileLoading = ReadBlankDigits(500) + ReadBlankDigits(500);
