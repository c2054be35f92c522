#include <algorithm>

#include "framework/core/cpu_context.h"
#include "framework/registry/kernel_function.h"

namespace scull {
namespace {

template <typename T, typename Context>
void EraseTokens(const Context& ctx, const DenseTensor& x, Ints tokens, DenseTensor* out) {
  const auto is_kept = [&](T id) { return std::ranges::find(tokens, id) == tokens.end(); };
  const T* ids = x.data<T>();
  T* kept = ctx.template Alloc<T>(&out->Resize({std::count_if(ids, ids + x.numel(), is_kept), 1}));
  LoD lod = x.lod();
  size_t read = 0, written = 0;
  for (size_t& offset : lod.back()) {
    for (; read < offset; ++read) {
      if (is_kept(ids[read])) kept[written++] = ids[read];
    }
    offset = written;
  }
  out->set_lod(std::move(lod));
}

}  // namespace

SCULL_REGISTER_KERNEL(sequence_erase, CPU, ALL_LAYOUT, EraseTokens, int32_t, int64_t);

}  // namespace scull
