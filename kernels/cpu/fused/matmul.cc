#include "ops/fused/matmul.h"
#include "kernels/common/strided.h"
#include "kernels/cpu/fused/tuned.h"
#include "kernels/cpu/simd/pack.h"
#include "kernels/cpu/simd/rows.h"

namespace scull::tuned {
namespace {

template <typename T, typename Context>
void PackMatrix(const Context& ctx, const DenseTensor& matrix, const DenseTensor* scale,
                int64_t depth, int64_t columns, bool transposed, DenseTensor* out) {
  const simd::MatrixSource source{
      matrix.data<T>(), depth, columns,          transposed ? depth : columns,
      transposed,       1,     DataOrNull(scale)};
  out->Resize({simd::PackedSize(depth, columns)});
  T* packed = ctx.template Alloc<T>(out);
  const simd::Panels panels(columns);
  ctx.ParallelFor(panels.count(), static_cast<double>(depth * panels.width(0)),
                  [&](int64_t begin, int64_t end, int) { simd::Pack(source, begin, end, packed); });
}

struct LinearPlan : fused::LinearSpec {
  explicit LinearPlan(const ExecutionContext& context) : LinearSpec(context) {}
  std::string Describe() const { return StrCat("packed ", rows, "x", depth, "x", columns); }
};

// The rows are the pixels of a 1x1 convolution.
template <typename T, typename Context>
void Linear(const Context& ctx, const DenseTensor& x, const DenseTensor& matrix,
            const DenseTensor* bias, const DenseTensor* slopes, const DenseTensor* residual,
            const LinearPlan& plan, DenseTensor* out) {
  simd::Conv conv{.window = {.batch = plan.rows},
                  .in_channels = plan.depth,
                  .out_channels = plan.columns,
                  .input = x.data<T>(),
                  .weights = PackedData(matrix, simd::PackedSize(plan.depth, plan.columns))};
  WithEpilogue(ctx, plan.result, {bias, slopes, residual}, plan.activation, out,
               [&](float* output, const simd::Epilogue& epilogue) {
                 conv.output = output;
                 conv.epilogue = epilogue;
                 RunConv(ctx, simd::DirectConv(), conv);
               });
}

// Each worker packs the matrices of Y that its tasks need.
template <typename T, typename Context>
void Matmul(const Context& ctx, const DenseTensor& x, const DenseTensor& y,
            const fused::MatmulSpec& spec, DenseTensor* out) {
  T* output = ctx.template Alloc<T>(out);
  const int64_t rows = spec.rows, depth = spec.depth, columns = spec.columns;
  if (depth == 0) return Fill(ctx, out, 0);
  const T *a = x.data<T>(), *b = y.data<T>();
  const StridedSpace<2> batches(spec.batch, {BroadcastStrides(spec.x_batch, spec.batch),
                                             BroadcastStrides(spec.y_batch, spec.batch)});
  const int64_t count = spec.batch.Product();
  const simd::Blocks blocks(rows, depth, columns, count >= ctx.threads() ? 1 : ctx.threads());
  const simd::Tasks tasks{count * blocks.count(),
                          2 * (blocks.rows + 8) * depth * columns / blocks.parts,
                          simd::PackedSize(depth, columns)};
  RunTasks(ctx, tasks, [&](int64_t begin, int64_t end, float* packed) {
    std::pair<int64_t, int64_t> in_scratch = {-1, -1};  // which matrix, from which panel
    for (int64_t task = begin; task < end; ++task) {
      const int64_t item = task / blocks.count();
      const auto [x_item, y_item] = batches.At(item);
      const auto [row, height, first_panel, end_panel] = blocks[task % blocks.count()];
      if (std::exchange(in_scratch, {y_item, first_panel}) != std::pair(y_item, first_panel)) {
        simd::Pack({b + y_item * depth * columns, depth, columns,
                    spec.transpose_y ? depth : columns, spec.transpose_y},
                   first_panel, end_panel, packed);
      }
      simd::Multiply({.rows = height,
                      .depth = depth,
                      .columns = columns,
                      .a = a + (x_item * rows + row) * depth,
                      .a_stride = depth,
                      .b = packed,
                      .c = output + (item * rows + row) * columns,
                      .c_stride = columns,
                      .epilogue = {.activation = {.scale = spec.alpha}}},
                     first_panel, end_panel);
    }
  });
}

// A task is one direction. The second runs backwards in time.
template <typename T, typename Context>
void Lstm(const Context& ctx, InputList gates, InputList matrices, const DenseTensor& init_h,
          const DenseTensor& init_c, int64_t hidden, int64_t first_state, int64_t /*states*/,
          DenseTensor* out) {
  T* output = ctx.template Alloc<T>(out);
  const int64_t steps = out->dims()[0], batch = out->dims()[1], width = out->dims()[2];
  const int64_t state_size = batch * hidden;
  const simd::Tasks tasks{std::ssize(gates), 8 * steps * state_size * (hidden + 64),
                          5 * state_size};
  RunTasks(ctx, tasks, [&](int64_t begin, int64_t end, float* scratch) {
    for (int64_t direction = begin; direction < end; ++direction) {
      const int64_t state = (first_state + direction) * state_size;
      float* cells = scratch + 4 * state_size;
      std::copy_n(init_c.data<T>() + state, state_size, cells);
      simd::Gemm gemm{.rows = batch,
                      .depth = hidden,
                      .columns = 4 * hidden,
                      .a = init_h.data<T>() + state,
                      .a_stride = hidden,
                      .b = PackedData(matrices[direction], simd::PackedSize(hidden, 4 * hidden)),
                      .c = scratch,
                      .c_stride = 4 * hidden};
      for (int64_t step = 0; step < steps; ++step) {
        const int64_t time = direction == 0 ? step : steps - 1 - step;
        gemm.epilogue.residual = gates[direction].template data<T>() + time * 4 * state_size;
        simd::Multiply(gemm);
        float* next = output + time * batch * width + direction * hidden;
        for (int64_t i = 0; i < batch; ++i) {
          simd::LstmStep(scratch + i * 4 * hidden, hidden, cells + i * hidden, next + i * width);
        }
        gemm.a = next;
        gemm.a_stride = width;
      }
    }
  });
}

}  // namespace

SCULL_TUNED_KERNEL(_pack_matrix, PackMatrix);
SCULL_TUNED_KERNEL(_linear, Linear);
SCULL_TUNED_KERNEL(_matmul, Matmul);
SCULL_TUNED_KERNEL(_lstm, Lstm);

}  // namespace scull::tuned
