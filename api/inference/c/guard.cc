#include "api/inference/c/guard.h"

#include <cstdio>

#include "api/inference/c/pd_predictor.h"
#include "framework/core/log.h"

// A fixed size, so that noting an error cannot fail in turn.
static thread_local char last_error[4096];

const char* PD_GetLastError() { return last_error; }

void paddle_infer::c_api::ReportFailure(const char* function) noexcept {
  try {
    throw;
  } catch (const std::exception& error) {
    std::snprintf(last_error, sizeof last_error, "%s: %s", function, error.what());
  } catch (...) {
    std::snprintf(last_error, sizeof last_error, "%s: an exception of unknown type", function);
  }
  try {
    scull::Warn(last_error);  // the bindings know nothing of PD_GetLastError
  } catch (...) {
    std::fprintf(stderr, "%s\n", last_error);
  }
}
