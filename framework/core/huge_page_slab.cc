#include "framework/core/huge_page_slab.h"

#include "framework/os/pages.h"

namespace scull {
namespace {

// A buffer that frees the pages which lie wholly inside it.
struct SlabShare {
  ~SlabShare() {
    if (buffer.owner.use_count() == 1) return;  // all of it is about to go
    DiscardPages(buffer.data, static_cast<char*>(buffer.data) + buffer.size);
  }

  Buffer buffer;
};

}  // namespace

HugePageSlab::HugePageSlab(size_t bytes) : mapped_bytes_(bytes + kHugePage) {
  mapping_ = AllocatePages(mapped_bytes_);
  next_ = AlignUp(static_cast<char*>(mapping_.get()), kHugePage);
  end_ = next_ + bytes;
  PreferHugePages(next_, bytes / kHugePage * kHugePage, true);
}

// Or the system would later fill the holes that dead buffers leave, to make huge pages again.
HugePageSlab::~HugePageSlab() {
  PreferHugePages(mapping_.get(), mapped_bytes_, false);
  DiscardPages(next_, next_ + room());
}

std::shared_ptr<Buffer> HugePageSlab::Take(size_t bytes) {
  const auto share = std::make_shared<SlabShare>();
  share->buffer = {next_, bytes, CPUPlace(), mapping_};
  next_ += bytes;
  return {share, &share->buffer};
}

}  // namespace scull
