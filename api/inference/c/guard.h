#pragma once

// What stands between C++ exceptions and C callers.

#include "framework/core/error.h"

namespace paddle_infer::c_api {

// For a catch block: prints what was caught, and keeps it for PD_GetLastError.
void ReportFailure(const char* function) noexcept;

// Returns what `body` does, or `fallback` if it throws.
template <typename Result, typename Body>
Result Guarded(Result fallback, const Body& body,
               const char* function = __builtin_FUNCTION()) noexcept {
  try {
    return body();
  } catch (...) {
    ReportFailure(function);
    return fallback;
  }
}

// Says whether `body` succeeded.
template <typename Body>
bool Attempt(const Body& body, const char* function = __builtin_FUNCTION()) noexcept {
  return Guarded(false, [&] { return body(), true; }, function);
}

template <typename T>
T* Required(T* pointer, const char* name) {
  SCULL_ENFORCE(pointer != nullptr, "'", name, "' is NULL");
  return pointer;
}

}  // namespace paddle_infer::c_api
