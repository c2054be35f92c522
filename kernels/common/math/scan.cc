#include "kernels/common/binary_functors.h"
#include "kernels/common/math/reducers.h"
#include "kernels/common/widened.h"

namespace scull::math {
namespace {

// Paddle's exclusive scan starts from the lowest finite number.
template <typename T>
struct RunningLogSumExp : LogSumExp<T> {
  SCULL_DEVICE double Result(int64_t count) const {
    return this->sum == 0 ? std::numeric_limits<T>::lowest() : LogSumExp<T>::Result(count);
  }
};

// A scan is a reduction that shows its result after every element.
template <template <typename> class Reducer>
struct Scan {
  template <typename T, typename Context>
  static void Kernel(const Context& ctx, const DenseTensor& x, int axis, bool flatten,
                     bool exclusive, bool reverse, DenseTensor* out) {
    const AxisLines lines(out->dims(), flatten ? 0 : axis);
    const T* input = x.data<T>();
    T* output = ctx.template Alloc<T>(out);
    const auto scan = [=] SCULL_DEVICE(int64_t line) {
      Reducer<T> reducer;
      const int64_t start = lines.start(line);
      for (int64_t i = 0; i < lines.length; ++i) {
        const int64_t at = start + (reverse ? lines.length - 1 - i : i) * lines.inner;
        if (!exclusive) reducer(input[at]);
        output[at] = static_cast<T>(reducer.Result(i));
        if (exclusive) reducer(input[at]);
      }
    };
    ctx.Launch(lines.count(), scan, 5 + 2 * static_cast<double>(lines.length));
  }
};

// A tie goes to the later element.
template <bool kLargest>
struct RunningExtreme {
  template <typename T, typename Context>
  static void Kernel(const Context& ctx, const DenseTensor& x, int axis, DenseTensor* out,
                     DenseTensor* indices) {
    const AxisLines lines(x.dims(), axis);
    DenseTensor wide(DataType::kInt64, x.dims());
    const T* input = x.data<T>();
    T* values = ctx.template Alloc<T>(out);
    int64_t* positions = ctx.template Alloc<int64_t>(&wide);
    const auto scan = [=] SCULL_DEVICE(int64_t line) {
      int64_t at = lines.start(line), found = 0;
      T best = input[at];
      for (int64_t i = 0; i < lines.length; ++i, at += lines.inner) {
        if (IsNan(input[at]) || (kLargest ? input[at] >= best : input[at] <= best)) {
          best = input[at];
          found = i;
        }
        values[at] = best;
        positions[at] = found;
      }
    };
    ctx.Launch(lines.count(), scan, 5 + 2 * static_cast<double>(lines.length));
    indices->ShareBufferWith(CastTo(ctx, wide, indices->dtype()));
  }
};

}  // namespace

SCULL_COMMON_KERNEL(cumsum, Scan<Total>::Kernel, SCULL_NUMBERS);
SCULL_WIDENED_KERNEL(cumsum, Scan<Total>::Kernel, int32_t, SCULL_NARROW_INTEGERS);
SCULL_COMPLEX_KERNEL(cumsum, Scan<Total>::Kernel);
SCULL_COMMON_KERNEL(cumprod, Scan<Product>::Kernel, SCULL_NUMBERS);
SCULL_COMPLEX_KERNEL(cumprod, Scan<Product>::Kernel);
SCULL_COMMON_KERNEL(logcumsumexp, Scan<RunningLogSumExp>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(cummax, RunningExtreme<true>::Kernel, SCULL_NUMBERS);
SCULL_COMMON_KERNEL(cummin, RunningExtreme<false>::Kernel, SCULL_NUMBERS);

}  // namespace scull::math
