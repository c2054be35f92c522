#include <bit>
#include <cmath>

#include "kernels/common/pick.h"

namespace scull {
namespace {

template <typename T, typename Context>
void TreeLoss(const Context& ctx, const DenseTensor& x, const DenseTensor& label,
              const DenseTensor& w, const DenseTensor* bias, const DenseTensor* path_table,
              const DenseTensor* path_code, int num_classes, DenseTensor* out) {
  const bool has_paths = path_table != nullptr;
  const int64_t width = x.dims()[1], nodes = w.dims()[0];
  const int64_t depth = has_paths ? path_table->dims()[1] : std::bit_width(num_classes - 1U);
  const IndexReader labels(label), paths(has_paths ? *path_table : label);
  const IndexReader turns(has_paths ? *path_code : label);
  const IndexGuard label_guard = ctx.Guard("label"), node_guard = ctx.Guard("node of the tree");
  const T* input = x.data<T>();
  const T* weights = w.data<T>();
  const T* biases = bias ? bias->data<T>() : nullptr;
  T* losses = ctx.template Alloc<T>(out);
  const auto follow_path = [=] SCULL_DEVICE(int64_t row) {
    if (!has_paths && !label_guard.Within(labels[row], num_classes)) return;
    // In a complete tree, counted from 1 at the root, the children of n are 2n and 2n + 1.
    const int64_t leaf = labels[row] + num_classes;
    double loss = 0;
    int64_t step = 0;
    for (; step < depth; ++step) {
      const int64_t node = has_paths ? paths[row * depth + step] : (leaf >> (step + 1)) - 1;
      if (node < 0) break;
      if (!node_guard.Within(node, nodes)) return;
      const bool goes_right = (has_paths ? turns[row * depth + step] : (leaf >> step) % 2) != 0;
      double score = biases ? biases[node] : 0;
      for (int64_t k = 0; k < width; ++k)
        score += weights[node * width + k] * input[row * width + k];
      score = score > 40 ? 40 : score < -40 ? -40 : score;
      loss += std::log1p(std::exp(goes_right ? -score : score));
    }
    // Paddle pads a short path with choices at even odds.
    losses[row] = static_cast<T>(loss + static_cast<double>(depth - step) * std::log(2.0));
  };
  ctx.Launch(out->numel(), follow_path, static_cast<double>(depth * (width + 30)));
}

}  // namespace

SCULL_COMMON_KERNEL(hierarchical_sigmoid, TreeLoss, SCULL_REALS);

}  // namespace scull
