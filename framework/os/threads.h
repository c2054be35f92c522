#pragma once

#include <memory>
#include <thread>

namespace scull {

// In place of a thread_local that has a destructor, which MinGW runs after freeing the variable.
void KeepUntilThreadEnds(std::shared_ptr<void> object);

// On Windows no thread can start or end while a host's library is being loaded or unloaded, which
// is when that library's globals are made and destroyed. Call this while the thread cannot end yet:
// MinGW corrupts its records if it detaches one that is ending.
void DetachIfJoinCouldHang(std::thread& thread);

}  // namespace scull
