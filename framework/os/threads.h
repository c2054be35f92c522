#pragma once

#include <memory>
#include <thread>

namespace scull {

// In place of a thread_local that has a destructor, which MinGW runs after freeing the variable.
void KeepUntilThreadEnds(std::shared_ptr<void> object);

// In place of join, for a thread that has done its last work. On Windows no thread can end while a
// host's library is being unloaded, which is when that library's globals are destroyed.
void LetEnd(std::thread& thread);

}  // namespace scull
