#include "framework/os/pages.h"

#include "framework/core/error.h"

namespace scull {

void FailToAllocate(size_t bytes) {
  Fail(StatusCode::kResourceExhausted, "out of memory: cannot allocate ", bytes, " bytes");
}

}  // namespace scull
