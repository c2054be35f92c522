#include "framework/executor/interruption.h"

#include "framework/core/error.h"

namespace scull {

void Interruption::BeginRun() {
  is_cancelled_ = false;
  needs_asking_ = time_limit_ > Seconds() || should_cancel_;
  if (needs_asking_) start_ = std::chrono::steady_clock::now();
}

void Interruption::Ask() const {
  if (is_cancelled_ || (should_cancel_ && should_cancel_())) {
    Fail(StatusCode::kCancelled, "the run was cancelled");
  }
  if (time_limit_ > Seconds() && std::chrono::steady_clock::now() - start_ > time_limit_) {
    Fail(StatusCode::kDeadlineExceeded, "the run passed its time limit of ", time_limit_.count(),
         " seconds");
  }
}

}  // namespace scull
