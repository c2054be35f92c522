#include "kernels/common/complex.h"
#include "kernels/common/walk.h"

namespace scull {
namespace {

void WriteAlong(const PlaceContext& ctx, const DenseTensor& x, const Walk& walk, DenseTensor* out) {
  CopyStrided(ctx, walk.space, x, {0, walk.space.Strides()}, out, {walk.first, walk.strides});
}

template <typename T, typename Context>
void Diagonal(const Context& ctx, const DenseTensor& x, int offset, int axis1, int axis2,
              DenseTensor* out) {
  ReadAlong(ctx, x, DiagonalWalk(x.dims(), offset, axis1, axis2), out);
}

template <typename T, typename Context>
void Trace(const Context& ctx, const DenseTensor& x, int offset, int axis1, int axis2,
           DenseTensor* out) {
  const Walk walk = DiagonalWalk(x.dims(), offset, axis1, axis2);
  const int64_t first = walk.first, length = walk.space.at(-1), step = walk.strides.at(-1);
  const T* input = x.data<T>();
  T* output = ctx.template Alloc<T>(out);
  const StridedSpace<1> matrices(out->dims(), {walk.strides.Slice(0, out->rank())});
  LaunchStrided(ctx, matrices, [=] SCULL_DEVICE(int64_t i, const Offsets<1>& at) {
    T sum = 0;
    for (int64_t k = 0; k < length; ++k) sum += input[first + at[0] + k * step];
    output[i] = sum;
  });
}

template <typename T, typename Context>
void Diag(const Context& ctx, const DenseTensor& x, int offset, double padding, DenseTensor* out) {
  if (x.rank() == 2) return Diagonal<T>(ctx, x, offset, 0, 1, out);
  Fill(ctx, out, padding);
  WriteAlong(ctx, x, DiagonalWalk(out->dims(), offset, 0, 1), out);
}

template <typename T, typename Context>
void DiagEmbed(const Context& ctx, const DenseTensor& x, int offset, int dim1, int dim2,
               DenseTensor* out) {
  Fill(ctx, out, 0);
  WriteAlong(ctx, x, DiagonalWalk(out->dims(), offset, dim1, dim2), out);
}

template <typename T, typename Context>
void FillDiagonal(const Context& ctx, const DenseTensor& x, const DenseTensor& y, int64_t offset,
                  int dim1, int dim2, DenseTensor* out) {
  StartFrom(ctx, x, out);
  WriteAlong(ctx, y, DiagonalWalk(x.dims(), offset, dim1, dim2), out);
}

}  // namespace

SCULL_COMMON_KERNEL(diagonal, Diagonal, AnyType);
SCULL_COMMON_KERNEL(trace, Trace, SCULL_NUMBERS, SCULL_COMPLEXES);
SCULL_COMMON_KERNEL(diag_v2, Diag, AnyType);
SCULL_COMMON_KERNEL(diag_embed, DiagEmbed, AnyType);
SCULL_COMMON_KERNEL(fill_diagonal_tensor, FillDiagonal, AnyType);

}  // namespace scull
