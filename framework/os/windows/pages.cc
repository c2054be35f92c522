#include "framework/os/pages.h"

#include <malloc.h>

#include <algorithm>

#include "framework/os/windows/api.h"

namespace scull {

std::shared_ptr<void> AllocateAligned(size_t bytes, size_t alignment) {
  void* data = _aligned_malloc(std::max<size_t>(bytes, 1), alignment);
  if (!data) FailToAllocate(bytes);
  return {data, _aligned_free};
}

std::shared_ptr<void> AllocatePages(size_t bytes) {
  void* data = VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  if (!data) FailToAllocate(bytes);
  return {data, [](void* start) { VirtualFree(start, 0, MEM_RELEASE); }};
}

// Windows gives large pages only to privileged programs, and has no call that faults pages in.
void PreferHugePages(void*, size_t, bool) {}
void Prefault(char*, size_t) {}

void DiscardPages(const void* begin, const void* end) {
  constexpr uintptr_t kPage = 4096;
  const uintptr_t first = (reinterpret_cast<uintptr_t>(begin) + kPage - 1) / kPage * kPage;
  const uintptr_t last = reinterpret_cast<uintptr_t>(end) / kPage * kPage;
  if (first >= last) return;
  VirtualAlloc(reinterpret_cast<void*>(first), last - first, MEM_RESET, PAGE_READWRITE);
  // Unlocking pages that are not locked takes them out of the working set.
  VirtualUnlock(reinterpret_cast<void*>(first), last - first);
}

void TrimHeap() { _heapmin(); }

}  // namespace scull
