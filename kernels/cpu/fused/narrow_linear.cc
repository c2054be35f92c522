#include "kernels/cpu/fused/tuned.h"
#include "kernels/cpu/simd/narrow_product.h"
#include "kernels/cpu/simd/pack.h"
#include "ops/fused/matmul.h"

namespace scull::tuned {
namespace {

template <typename T, typename Context>
void PackNarrow(const Context& ctx, const DenseTensor& matrix, int64_t depth, int64_t columns,
                bool transposed, DenseTensor* out) {
  out->Resize({simd::PackedSize(depth, columns)});
  const T* source = matrix.data<T>();
  T* packed = ctx.template Alloc<T>(out);
  const simd::Panels panels(columns);
  constexpr int64_t kBand = 64;  // of rows, whose cache lines serve several panels
  ctx.ParallelFor(simd::CeilDiv(depth, kBand),
                  static_cast<double>(kBand * columns) * kNanosPerElement,
                  [&](int64_t begin, int64_t end, int) {
                    for (int64_t i = begin * panels.count(); i < end * panels.count(); ++i) {
                      const int64_t top = i / panels.count() * kBand, panel = i % panels.count();
                      const int64_t start = panels.start(panel), width = panels.width(panel);
                      const int64_t used = std::min(width, columns - start);
                      for (int64_t k = top; k < std::min(top + kBand, depth); ++k) {
                        T* row = packed + start * depth + k * width;
                        if (!transposed) std::copy_n(source + k * columns + start, used, row);
                        for (int64_t n = 0; transposed && n < used; ++n)
                          row[n] = source[(start + n) * depth + k];
                        std::fill(row + used, row + width, T());
                      }
                    }
                  });
}

struct NarrowLinearPlan : fused::LinearSpec {
  explicit NarrowLinearPlan(const ExecutionContext& context) : LinearSpec(context) {}
  std::string Describe() const { return StrCat("narrow ", rows, "x", depth, "x", columns); }
};

template <typename T, typename Context>
void NarrowLinear(const Context& ctx, const DenseTensor& x, const DenseTensor& matrix,
                  const DenseTensor& scale, const DenseTensor* bias, const DenseTensor* slopes,
                  const DenseTensor* residual, const NarrowLinearPlan& plan, DenseTensor* out) {
  const int64_t depth = plan.depth, columns = plan.columns;
  SCULL_ENFORCE_EQ(matrix.numel(), simd::PackedSize(depth, columns), "size of the packed weights");
  const bool is_half = matrix.dtype() == DataType::kFloat16;
  const simd::NarrowMatrix b{
      is_half ? static_cast<const void*>(matrix.data<float16>()) : matrix.data<int8_t>(), is_half,
      scale.data<float>()};
  const T* a = x.data<T>();
  const simd::Blocks blocks(plan.rows, depth, columns, ctx.threads());
  const simd::Tasks tasks{blocks.count(), 2 * blocks.rows * depth * columns / blocks.parts,
                          simd::kNarrowScratch};
  WithEpilogue(ctx, plan.result, {bias, slopes, residual}, plan.activation, out,
               [&](float* output, const simd::Epilogue& epilogue) {
                 RunTasks(ctx, tasks, [&](int64_t begin, int64_t end, float* scratch) {
                   for (int64_t task = begin; task < end; ++task) {
                     const auto [row, rows, first_panel, end_panel] = blocks[task];
                     simd::Multiply({.rows = rows,
                                     .depth = depth,
                                     .columns = columns,
                                     .a = a + row * depth,
                                     .a_stride = depth,
                                     .c = output + row * columns,
                                     .c_stride = columns,
                                     .epilogue = epilogue.At(row * columns, 0)},
                                    b, first_panel, end_panel, scratch);
                   }
                 });
               });
}

}  // namespace

SCULL_REGISTER_KERNEL(_pack_narrow, CPU, ALL_LAYOUT, PackNarrow, int8_t, float16);
SCULL_TUNED_KERNEL(_narrow_linear, NarrowLinear);

}  // namespace scull::tuned
