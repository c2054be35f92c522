#pragma once

#include <Python.h>

#include <chrono>
#include <exception>
#include <thread>

#include "framework/core/portability.h"

namespace scull::python {

inline void Sleep() { std::this_thread::sleep_for(std::chrono::hours(1)); }

// Once Python is exiting, it ends any other thread that asks for the GIL by unwinding its stack,
// and C++ frames turn that into an abort. Such a thread sleeps here instead, until the process
// ends.
template <typename Call>
SCULL_NOINLINE auto SleepIfExiting(const Call& call) {
  try {
    return call();
  } catch (...) {
    if (std::current_exception()) throw;  // that unwinding is no C++ exception
    while (true) Sleep();
  }
}

class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    SleepIfExiting([&] { PyEval_RestoreThread(state_); });
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

class WithGil {
 public:
  WithGil() = default;
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil() { PyGILState_Release(state_); }

 private:
  static PyGILState_STATE Take() {
    while (!Py_IsInitialized()) Sleep();  // it has gone too far to even end this thread
    return SleepIfExiting(PyGILState_Ensure);
  }

  PyGILState_STATE state_ = Take();
};

}  // namespace scull::python
