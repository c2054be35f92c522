#include "kernels/common/place.h"

namespace scull {
namespace {

template <typename T, typename Value>
void Search(const PlaceContext& ctx, const DenseTensor& sorted, const DenseTensor& values,
            bool right, DenseTensor* out) {
  const T* sequences = sorted.data<T>();
  const Value* sought = values.data<Value>();
  const int64_t size = sorted.dims().at(-1);
  const int64_t per_sequence = sorted.rank() == 1 ? values.numel() : values.dims().at(-1);
  const bool is_wide = out->dtype() == DataType::kInt64;
  void* output = ctx.Alloc(out);
  const auto bisect = [=] SCULL_DEVICE(int64_t i) {
    using Number = std::common_type_t<T, Value>;
    const T* sequence = sequences + i / per_sequence * size;
    const auto value = static_cast<Number>(sought[i]);
    int64_t low = 0;
    for (int64_t high = size; low < high;) {
      const int64_t middle = (low + high) / 2;
      const auto element = static_cast<Number>(sequence[middle]);
      if (right ? value < element : value <= element) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    if (is_wide) {
      static_cast<int64_t*>(output)[i] = low;
    } else {
      static_cast<int32_t*>(output)[i] = static_cast<int32_t>(low);
    }
  };
  ctx.Launch(values.numel(), bisect, 30);
}

template <typename T, typename Context>
void SearchSorted(const Context& ctx, const DenseTensor& sorted, const DenseTensor& values,
                  bool right, DenseTensor* out) {
  switch (values.dtype()) {
    case DataType::kInt32:
      return Search<T, int32_t>(ctx, sorted, values, right, out);
    case DataType::kInt64:
      return Search<T, int64_t>(ctx, sorted, values, right, out);
    case DataType::kFloat64:
      return Search<T, double>(ctx, sorted, values, right, out);
    default:
      return Search<T, float>(ctx, sorted, values, right, out);
  }
}

}  // namespace

SCULL_COMMON_KERNEL(searchsorted, SearchSorted, SCULL_NUMBERS);

}  // namespace scull
