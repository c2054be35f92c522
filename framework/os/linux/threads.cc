#include "framework/os/threads.h"

#include <vector>

namespace scull {

void KeepUntilThreadEnds(std::shared_ptr<void> object) {
  thread_local std::vector<std::shared_ptr<void>> kept;
  kept.push_back(std::move(object));
}

void DetachIfJoinCouldHang(std::thread&) {}

}  // namespace scull
