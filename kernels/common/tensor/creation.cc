#include "ops/tensor/creation.h"

#include <cmath>

#include "kernels/common/pick.h"
#include "kernels/common/strided.h"

namespace scull {
namespace {

template <typename T, typename Context>
void FillConstant(const Context& ctx, const FillSpec& spec, DenseTensor* out) {
  Fill(ctx, out, spec.value);
}

template <typename T, typename Context>
void FillBatch(const Context& ctx, const DenseTensor&, const FillSpec& spec, DenseTensor* out) {
  Fill(ctx, out, spec.value);
}

template <typename T, typename Context>
void FillLike(const Context& ctx, const DenseTensor&, Scalar value, DenseTensor* out) {
  Fill(ctx, out, value);
}

template <typename T, typename Context>
void AssignValue(const Context& ctx, const AssignValueSpec& spec, DenseTensor* out) {
  ctx.CopyFromHost(ctx.Alloc(out), spec.bytes.data(), spec.bytes.size());
}

template <typename T>
int64_t CountSteps(T start, T end, T step, bool include_end) {
  SCULL_ENFORCE(step != 0, "Step must not be 0");
  if (step > 0 ? end < start : end > start) return 0;
  double count = 0;
  if constexpr (std::is_integral_v<T>) {
    const uint64_t distance = step > 0 ? uint64_t(end) - start : uint64_t(start) - end;
    const uint64_t stride = step > 0 ? uint64_t(step) : -uint64_t(step);
    const uint64_t whole_steps = distance / stride;
    count = static_cast<double>(whole_steps) + (include_end || distance % stride != 0 ? 1 : 0);
  } else {
    const T steps = (end - start) / step;
    count = include_end ? std::floor(steps) + 1 : std::ceil(steps);
  }
  SCULL_ENFORCE(count < 0x1p53, "cannot count from ", start, " to ", end, " in steps of ", step);
  return static_cast<int64_t>(count);
}

template <typename T, typename Context>
void Range(const Context& ctx, const DenseTensor& start, const DenseTensor& end,
           const DenseTensor& step, bool include_end, DenseTensor* out) {
  const T first = OnlyElement(start).To<T>();
  const T stride = OnlyElement(step).To<T>();
  const int64_t count = CountSteps(first, OnlyElement(end).To<T>(), stride, include_end);
  out->Resize(DDim::Filled(1, count));
  T* output = ctx.template Alloc<T>(out);
  ctx.Launch(out->numel(),
             [=] SCULL_DEVICE(int64_t i) { output[i] = first + static_cast<T>(i) * stride; });
}

// Evenly spaced numbers or, given a base, their powers.
template <typename T>
void SpaceEvenly(const PlaceContext& ctx, const DenseTensor& start, const DenseTensor& stop,
                 const DenseTensor& num, const DenseTensor* base, DenseTensor* out) {
  const auto count = OnlyElement(num).To<int64_t>();
  SCULL_ENFORCE_GE(count, 0, "Num");
  const auto first = static_cast<double>(OnlyElement(start).To<T>());
  const auto last = static_cast<double>(OnlyElement(stop).To<T>());
  const double step = count > 1 ? (last - first) / static_cast<double>(count - 1) : 0;
  const bool has_base = base != nullptr;
  const double radix = has_base ? static_cast<double>(OnlyElement(*base).To<T>()) : 0;
  T* output = ctx.Alloc<T>(&out->Resize({count}));
  // Each half counts from its own end, so that both ends are exact.
  ctx.Launch(count, [=] SCULL_DEVICE(int64_t i) {
    const double number = i == 0 || i < count / 2
                              ? first + step * static_cast<double>(i)
                              : last - step * static_cast<double>(count - 1 - i);
    output[i] = ConvertElement<T>(has_base ? std::pow(radix, number) : number);
  });
}

template <typename T, typename Context>
void Linspace(const Context& ctx, const DenseTensor& start, const DenseTensor& stop,
              const DenseTensor& num, DenseTensor* out) {
  SpaceEvenly<T>(ctx, start, stop, num, nullptr, out);
}

template <typename T, typename Context>
void Logspace(const Context& ctx, const DenseTensor& start, const DenseTensor& stop,
              const DenseTensor& num, const DenseTensor& base, DenseTensor* out) {
  SpaceEvenly<T>(ctx, start, stop, num, &base, out);
}

DenseTensor One(const PlaceContext& ctx, DataType dtype) {
  DenseTensor one(dtype, {});
  Fill(ctx, &one, 1);
  return one;
}

template <typename T, typename Context>
void Eye(const Context& ctx, DenseTensor* out) {
  const DDim& dims = out->dims();
  Fill(ctx, out, 0);
  CopyStrided(ctx, {std::min(dims[0], dims[1])}, One(ctx, out->dtype()), {0, {0}}, out,
              {0, {dims[1] + 1}});
}

template <typename T, typename Context>
void OneHot(const Context& ctx, const DenseTensor& x, int64_t depth, bool allow_out_of_range,
            DenseTensor* out) {
  const IndexReader indices(x);
  const IndexGuard guard = ctx.Guard("index of one_hot");
  const auto source = [=] SCULL_DEVICE(int64_t i) -> int64_t {
    const int64_t index = indices[i / depth];
    return (allow_out_of_range || guard.Within(index, depth)) && index == i % depth ? 0 : -1;
  };
  PickRows(ctx, One(ctx, out->dtype()), 1, source, out);
}

template <typename T, typename Context>
void Triangle(const Context& ctx, const DenseTensor& x, int64_t diagonal, bool lower,
              DenseTensor* out) {
  const int64_t rows = x.dims().at(-2);
  const int64_t columns = x.dims().at(-1);
  const auto source = [=] SCULL_DEVICE(int64_t i) -> int64_t {
    const int64_t above = i % columns - i / columns % rows;
    return (lower ? above <= diagonal : above >= diagonal) ? i : -1;
  };
  PickRows(ctx, x, 1, source, out);
}

}  // namespace

SCULL_COMMON_KERNEL(fill_constant, FillConstant, AnyType);
SCULL_COMMON_KERNEL(fill_constant_batch_size_like, FillBatch, AnyType);
SCULL_COMMON_KERNEL(fill_any_like, FillLike, AnyType);
SCULL_COMMON_KERNEL(assign_value, AssignValue, AnyType);
SCULL_COMMON_KERNEL(range, Range, SCULL_NUMBERS);
SCULL_COMMON_KERNEL(linspace, Linspace, SCULL_NUMBERS);
SCULL_COMMON_KERNEL(logspace, Logspace, SCULL_NUMBERS);
SCULL_COMMON_KERNEL(eye, Eye, AnyType);
SCULL_COMMON_KERNEL(one_hot, OneHot, AnyType);
SCULL_COMMON_KERNEL(one_hot_v2, OneHot, AnyType);
SCULL_COMMON_KERNEL(tril_triu, Triangle, AnyType);

}  // namespace scull
