#pragma once

#include <cstddef>
#include <memory>

#include "framework/core/buffer.h"

namespace scull {

// Memory for many tensors that are about to be filled. Faulting in fresh 4 KiB pages costs more
// than reading a cached file into them, and only one long mapping can use huge pages throughout.
// Each buffer still gives its own pages back when it dies.
class HugePageSlab {
 public:
  static constexpr size_t kWorthwhile = 4 << 20;

  explicit HugePageSlab(size_t bytes);
  HugePageSlab(const HugePageSlab&) = delete;
  HugePageSlab& operator=(const HugePageSlab&) = delete;
  ~HugePageSlab();

  std::shared_ptr<Buffer> Take(size_t bytes);  // the next so many
  size_t room() const { return end_ - next_; }

 private:
  std::shared_ptr<void> mapping_;
  size_t mapped_bytes_;
  char* next_;
  char* end_;
};

}  // namespace scull
