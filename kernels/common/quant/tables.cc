#include "kernels/common/pick.h"

namespace scull {
namespace {

template <typename T, typename Context>
void PackedLookup(const Context& ctx, const DenseTensor& w, const DenseTensor& ids,
                  int64_t padding_idx, DenseTensor* out) {
  const T* table = w.data<T>();
  const IndexReader index(ids);
  T* output = ctx.template Alloc<T>(out);
  const int64_t rows = w.dims()[0], stride = w.dims()[1], width = out->dims().at(-1);
  const IndexGuard guard = ctx.Guard("id of lookup_table_dequant");
  const auto unpack = [=] SCULL_DEVICE(int64_t i) {
    const int64_t id = index[i];
    T* values = output + i * width;
    if ((padding_idx != -1 && id == padding_idx) || !guard.Within(id, rows)) {
      for (int64_t k = 0; k < width; ++k) values[k] = 0;
      return;
    }
    const T* row = table + id * stride;
    const auto* levels = reinterpret_cast<const uint8_t*>(row + 2);
    const T least = row[0], step = (row[1] - least) / 256;
    for (int64_t k = 0; k < width; ++k) values[k] = step * static_cast<T>(levels[k]) + least;
  };
  ctx.Launch(ids.numel(), unpack, static_cast<double>(width));
}

template <typename T, typename Context>
void DequantizeLog(const Context& ctx, const DenseTensor& x, const DenseTensor& dict,
                   DenseTensor* out) {
  const T* codes = x.data<T>();
  const float* sizes = dict.data<float>();
  float* output = ctx.template Alloc<float>(out);
  ctx.Launch(x.numel(), [=] SCULL_DEVICE(int64_t i) {
    output[i] = codes[i] < 0 ? -sizes[codes[i] + 128] : sizes[codes[i]];
  });
}

}  // namespace

SCULL_COMMON_KERNEL(lookup_table_dequant, PackedLookup, float);
SCULL_COMMON_KERNEL(dequantize_log, DequantizeLog, int8_t);

}  // namespace scull
