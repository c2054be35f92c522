#pragma once

// Memory, as the system hands it out and takes it back.

#include <cstddef>
#include <cstdint>
#include <memory>

namespace scull {

inline constexpr size_t kHugePage = 2 << 20;

// Heap memory, and a mapping of fresh pages. Both throw if there is too little.
std::shared_ptr<void> AllocateAligned(size_t bytes, size_t alignment);
std::shared_ptr<void> AllocatePages(size_t bytes);
[[noreturn]] void FailToAllocate(size_t bytes);

// Hints whether part of such a mapping should be made of huge pages.
void PreferHugePages(void* start, size_t bytes, bool huge);

// Faults fresh memory in with one call, which nearly halves the cost where pages are small.
void Prefault(char* start, size_t bytes);

// Gives the system back the whole pages within a range of our own memory, which stays allocated.
// What they held is lost.
void DiscardPages(const void* begin, const void* end);

// Gives it back the pages that the heap holds unused.
void TrimHeap();

inline char* AlignUp(char* address, size_t step) {
  return address + -reinterpret_cast<uintptr_t>(address) % step;
}

}  // namespace scull
