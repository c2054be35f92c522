#pragma once

#include <complex>
#include <cstdint>
#include <memory>
#include <span>

#include "framework/core/function_ref.h"

namespace scull {

// The tables for forward Fourier transforms of one size, unscaled and in double precision. Any size
// takes n log n time. Threads may share one.
class FourierPlan {
 public:
  using Line = std::span<std::complex<double>>;
  using Visit = FunctionRef<void(int64_t line, Line values)>;

  // What a plan and a thread that runs it need at most.
  static constexpr int64_t kBytesPerPoint = 192;

  // `is_real` promises that the inputs have no imaginary part, which halves the work.
  FourierPlan(int64_t size, bool is_real);

  int64_t size() const { return size_; }

  // For each line in [begin, end), `load` writes size() values and `store` reads their transform.
  void Run(int64_t begin, int64_t end, Visit load, Visit store) const;

 private:
  struct Tables;

  int64_t size_;
  bool is_real_;
  std::shared_ptr<const Tables> tables_;
};

}  // namespace scull
