#include <cmath>

#include "kernels/common/sequence/offsets.h"

namespace scull {
namespace {

// Where a row's sequence begins and ends, whether a LoD or the shape says so.
struct SequenceBounds {
  SequenceBounds(const PlaceContext& ctx, const DenseTensor& x, DenseTensor& storage)
      : steps(x.dims()[1]) {
    if (x.rank() == 3) return;
    storage = OffsetsOf(ctx, x);
    offsets = storage.data<int64_t>();
    count = storage.numel() - 1;
  }

  SCULL_DEVICE int64_t begin(int64_t row) const {
    return offsets ? offsets[SequenceOf(row, offsets, count)] : row - row % steps;
  }
  SCULL_DEVICE int64_t end(int64_t row) const {
    return offsets ? offsets[SequenceOf(row, offsets, count) + 1] : begin(row) + steps;
  }

  int64_t steps;
  const int64_t* offsets = nullptr;
  int64_t count = 0;
};

template <typename T, typename Context>
void RowConv(const Context& ctx, const DenseTensor& x, const DenseTensor& filter,
             DenseTensor* out) {
  DenseTensor storage;
  const SequenceBounds bounds(ctx, x, storage);
  const T* input = x.data<T>();
  const T* weights = filter.data<T>();
  T* output = ctx.template Alloc<T>(out);
  const int64_t reach = filter.dims()[0], width = filter.dims()[1];
  const auto convolve = [=] SCULL_DEVICE(int64_t row) {
    T* sums = output + row * width;
    for (int64_t n = 0; n < width; ++n) sums[n] = 0;
    for (int64_t k = 0, end = bounds.end(row); k < reach && row + k < end; ++k) {
      const T* later = input + (row + k) * width;
      for (int64_t n = 0; n < width; ++n) sums[n] += weights[k * width + n] * later[n];
    }
  };
  ctx.Launch(x.numel() / width, convolve, static_cast<double>(filter.numel()));
}

template <typename T, typename Context>
void AddPositionEncoding(const Context& ctx, const DenseTensor& x, float alpha, float beta,
                         DenseTensor* out) {
  DenseTensor storage;
  const SequenceBounds bounds(ctx, x, storage);
  const T* input = x.data<T>();
  T* output = ctx.template Alloc<T>(out);
  const int64_t half = x.dims().at(-1) / 2;
  const auto encode = [=] SCULL_DEVICE(int64_t i) {
    const int64_t row = i / half, k = i % half, at = 2 * row * half + k;
    const double exponent = half > 1 ? static_cast<double>(k) / static_cast<double>(half - 1) : 1;
    const double angle = static_cast<double>(row - bounds.begin(row)) / std::pow(1e4, exponent);
    output[at] = static_cast<T>(input[at] * alpha + std::sin(angle) * beta);
    output[at + half] = static_cast<T>(input[at + half] * alpha + std::cos(angle) * beta);
  };
  ctx.Launch(x.numel() / 2, encode, 100);
}

}  // namespace

SCULL_COMMON_KERNEL(row_conv, RowConv, float);
SCULL_COMMON_KERNEL(add_position_encoding, AddPositionEncoding, SCULL_REALS);

}  // namespace scull
