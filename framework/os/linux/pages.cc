#include "framework/os/pages.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace scull {

std::shared_ptr<void> AllocateAligned(size_t bytes, size_t alignment) {
  void* data = nullptr;
  if (posix_memalign(&data, alignment, std::max<size_t>(bytes, 1)) != 0) FailToAllocate(bytes);
  return {data, std::free};
}

std::shared_ptr<void> AllocatePages(size_t bytes) {
  void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) FailToAllocate(bytes);
  return {data, [bytes](void* start) { munmap(start, bytes); }};
}

void PreferHugePages(void* start, size_t bytes, bool huge) {
  madvise(start, bytes, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

void Prefault(char* start, size_t bytes) {
  constexpr size_t kWorthACall = 32 << 10;
  if (bytes < kWorthACall) return;
  char* first = AlignUp(start, sysconf(_SC_PAGESIZE));
  // Only a hint: kernels before 5.14 refuse it, and the pages then arrive one by one.
  if (first < start + bytes) madvise(first, start + bytes - first, MADV_POPULATE_WRITE);
}

void DiscardPages(const void* begin, const void* end) {
  const auto page = static_cast<uintptr_t>(sysconf(_SC_PAGESIZE));
  const uintptr_t first = (reinterpret_cast<uintptr_t>(begin) + page - 1) / page * page;
  const uintptr_t last = reinterpret_cast<uintptr_t>(end) / page * page;
  if (first < last) madvise(reinterpret_cast<void*>(first), last - first, MADV_DONTNEED);
}

void TrimHeap() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace scull
