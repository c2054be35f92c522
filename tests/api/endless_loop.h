#pragma once

// A program that loops for as long as its input says, for tests that interrupt it.

#include "api/predictor.h"
#include "framework/formats/byte_source.h"
#include "tests/testing.h"

namespace scull::testing {

inline constexpr Limits kEndless{.max_loop_passes = INT64_MAX};

inline const std::string kLoop = ByteSource::File("tests/fixtures/endless_loop.pbtxt").ReadAll();

// The status of a run of kLoop, or 0.
inline int RunLoop(Predictor& predictor, bool go) try {
  predictor.Run({{"go", MakeTensor<bool>({1}, {go})}});
  return 0;
} catch (const Error& error) {
  return static_cast<int>(error.code());
}

}  // namespace scull::testing
