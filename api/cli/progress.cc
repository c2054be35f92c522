#include "api/cli/progress.h"

#include <cstdio>
#include <string>

#include "framework/os/command/process.h"

namespace scull::cli {

Progress::Progress(const char* label, int64_t total) {
  if (ErrorsGoToTerminal()) painter_ = std::thread(&Progress::Draw, this, label, total);
}

Progress::~Progress() {
  if (!painter_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    has_ended_ = true;
  }
  ended_.notify_one();
  painter_.join();
}

void Progress::Draw(const char* label, int64_t total) {
  constexpr int64_t kWidth = 30;
  constexpr int64_t kBlock = 5;
  constexpr int kFramesASecond = 10;
  constexpr int kQuietFrames = 5;
  std::unique_lock lock(mutex_);
  int frame = 0;
  while (!ended_.wait_for(lock, std::chrono::milliseconds(1000 / kFramesASecond),
                          [&] { return has_ended_; })) {
    if (++frame < kQuietFrames) continue;
    const int64_t sweep = std::abs(frame % (2 * (kWidth - kBlock)) - (kWidth - kBlock));
    const std::string bar = total > 0 ? std::string(done_ * kWidth / total, '=')
                                      : std::string(sweep, ' ') + std::string(kBlock, '=');
    std::fprintf(stderr, "\r%s [%-*s] %d s", label, int{kWidth}, bar.c_str(),
                 frame / kFramesASecond);
  }
  if (frame >= kQuietFrames) std::fputs("\r\033[K", stderr);
}

}  // namespace scull::cli
