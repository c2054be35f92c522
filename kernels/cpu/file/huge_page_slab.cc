#include "kernels/cpu/file/huge_page_slab.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>

namespace scull {
namespace {

constexpr size_t kHugePage = 2 << 20;

char* RoundUp(char* address, size_t step) {
  return address + -reinterpret_cast<uintptr_t>(address) % step;
}

// A buffer that frees the pages which lie wholly inside it.
struct Share {
  ~Share() {
    if (buffer.owner.use_count() == 1) return;  // all of it is about to go
    const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
    char* start = static_cast<char*>(buffer.data);
    char* first = RoundUp(start, page);
    char* end = RoundUp(start + buffer.size + 1, page) - page;
    if (first < end) madvise(first, end - first, MADV_DONTNEED);
  }

  Buffer buffer;
};

}  // namespace

HugePageSlab::HugePageSlab(size_t bytes) : mapped_bytes_(bytes + kHugePage) {
  void* start =
      mmap(nullptr, mapped_bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) {
    Fail(StatusCode::kResourceExhausted, "out of memory: cannot allocate ", bytes, " bytes");
  }
  mapping_.reset(start, [size = mapped_bytes_](void* address) { munmap(address, size); });
  next_ = RoundUp(static_cast<char*>(start), kHugePage);
  madvise(next_, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
}

// Or the system would later fill the holes that dead buffers leave, to make huge pages again.
HugePageSlab::~HugePageSlab() { madvise(mapping_.get(), mapped_bytes_, MADV_NOHUGEPAGE); }

std::shared_ptr<Buffer> HugePageSlab::Take(size_t bytes) {
  const auto share = std::make_shared<Share>();
  share->buffer = {next_, bytes, CPUPlace(), mapping_};
  next_ += bytes;
  return {share, &share->buffer};
}

void Prefault(char* start, size_t bytes) {
  constexpr size_t kWorthACall = 32 << 10;
  if (bytes < kWorthACall) return;
  char* first = RoundUp(start, sysconf(_SC_PAGESIZE));
  // Only a hint: kernels before 5.14 refuse it, and the pages then arrive one by one.
  if (first < start + bytes) madvise(first, start + bytes - first, MADV_POPULATE_WRITE);
}

}  // namespace scull
