#include "kernels/common/pick.h"
#include "kernels/common/strided.h"
#include "ops/sequence/sequence.h"

namespace scull {
namespace {

template <typename T, typename Context>
void TreeChildren(const Context& ctx, const DenseTensor& x, const DenseTensor& tree_info,
                  int child_nums, DenseTensor* child, DenseTensor* leaf_mask) {
  constexpr int kFirstChild = 3;
  const IndexReader parents(x), info(tree_info);
  const int64_t nodes = tree_info.dims()[0], width = tree_info.dims()[1];
  T* children = ctx.template Alloc<T>(child);
  T* is_item = ctx.template Alloc<T>(leaf_mask);
  const IndexGuard guard = ctx.Guard("node");
  ctx.Launch(child->numel(), [=] SCULL_DEVICE(int64_t i) {
    const int64_t parent = parents[i / child_nums];
    children[i] = is_item[i] = 0;
    if (!guard.Within(parent, nodes) || parent == 0 || info[parent * width + kFirstChild] == 0) {
      return;
    }
    const int64_t node = info[parent * width + kFirstChild + i % child_nums];
    if (!guard.Within(node, nodes)) return;
    children[i] = static_cast<T>(node);
    is_item[i] = info[node * width] != 0;
  });
}

template <typename T, typename Context>
void EmbeddingBags(const Context& ctx, const DenseTensor& w, const DenseTensor& ids,
                   int64_t padding_idx, DenseTensor* out) {
  const DenseTensor lod = OnPlace(ctx, ids.lod().back());
  const auto* offsets = static_cast<const size_t*>(lod.raw_data());
  const int64_t rows = w.dims()[0], width = w.dims()[1], columns = RowSize(ids);
  const IndexReader words(ids);
  const IndexGuard guard = ctx.Guard("id");
  const T* table = w.data<T>();
  T* output = ctx.template Alloc<T>(out);
  const auto add_up = [=] SCULL_DEVICE(int64_t bag) {
    T* sum = output + bag * width;
    for (int64_t k = 0; k < width; ++k) sum[k] = 0;
    for (size_t step = offsets[bag / columns]; step < offsets[bag / columns + 1]; ++step) {
      const int64_t word = words[static_cast<int64_t>(step) * columns + bag % columns];
      if (word == padding_idx || !guard.Within(word, rows)) continue;
      for (int64_t k = 0; k < width; ++k) sum[k] += table[word * width + k];
    }
  };
  ctx.Launch(out->numel() / width, add_up, 10 * static_cast<double>(width));
}

}  // namespace

SCULL_COMMON_KERNEL(tdm_child, TreeChildren, int32_t, int64_t);
SCULL_COMMON_KERNEL(fused_embedding_seq_pool, EmbeddingBags, SCULL_REALS);

}  // namespace scull
