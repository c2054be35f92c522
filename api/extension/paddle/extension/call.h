#pragma once

// Part of paddle/extension.h: the way to the table, for functions that Paddle gives no context.

#include "types.h"

namespace paddle {
namespace scull_glue {

// What this thread is running.
struct Running {
  scull_call* call;
  void* stream;  // Scull's, if the kernel is on a GPU
};

inline const scull_plugin_api* api = nullptr;
inline thread_local Running running = {};

// Many published kernels launch on CUDA's default stream, with which Paddle's own is ordered and
// Scull's is not. So all of a source's work goes there, and the two streams take turns.
enum class Turn { kScull, kSource };
// It is set if any file of this library was compiled for CUDA.
inline void (*give_turn)(Turn turn, void* stream) = nullptr;

inline const char* KindOf(const Place& place) {
  if (place.GetType() == AllocationType::UNDEFINED) return nullptr;
  return place.GetType() == AllocationType::GPU ? "cuda" : "cpu";
}

// Takes what a function of the table has returned.
template <typename T>
const T* Checked(scull_call* call, const T* result) {
  if (!result) throw PD_Exception(api->error(call));
  return result;
}

inline void Check(scull_call* call, int status) {
  if (status != 0) throw PD_Exception(api->error(call));
}

// While one lives, Scull may queue work for the kernel.
class ScullsTurn {
 public:
  ScullsTurn() : running_(running) {
    if (!running_.call) Throw("tensors can be made only by a kernel, on the thread that called it");
    if (running_.stream) give_turn(Turn::kScull, running_.stream);
  }
  ScullsTurn(const ScullsTurn&) = delete;
  ScullsTurn& operator=(const ScullsTurn&) = delete;
  ~ScullsTurn() {
    if (running_.stream) give_turn(Turn::kSource, running_.stream);
  }

  scull_call* call() const { return running_.call; }

 private:
  Running running_;
};

// While one lives, a kernel of the source's runs. It may call an op that has another.
class SourcesTurn {
 public:
  explicit SourcesTurn(Running inner) : outer_(std::exchange(running, inner)) {
    if (inner.stream) give_turn(Turn::kSource, inner.stream);
  }
  SourcesTurn(const SourcesTurn&) = delete;
  SourcesTurn& operator=(const SourcesTurn&) = delete;
  ~SourcesTurn() {
    const Running inner = std::exchange(running, outer_);
    if (inner.stream) give_turn(Turn::kScull, inner.stream);
  }

 private:
  Running outer_;
};

}  // namespace scull_glue
}  // namespace paddle
