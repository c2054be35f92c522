#pragma once

#include <memory>

namespace scull {

// In place of a thread_local that has a destructor, which MinGW runs after freeing the variable.
void KeepUntilThreadEnds(std::shared_ptr<void> object);

}  // namespace scull
