#include "ops/tensor/pad.h"

#include <cstring>

#include "kernels/common/complex.h"
#include "kernels/common/place.h"

namespace scull {
namespace {

// The element of an axis that is seen at `position`, or -1 for the constant.
SCULL_DEVICE int64_t Seen(int64_t position, int64_t size, Border border) {
  if (position >= 0 && position < size) return position;
  switch (border) {
    case Border::kReflect:
      return position < 0 ? -position : 2 * (size - 1) - position;
    case Border::kReplicate:
      return position < 0 ? 0 : size - 1;
    case Border::kCircular:
      position %= size;
      return position < 0 ? position + size : position;
    default:
      return -1;
  }
}

// Where in the input a line along the last axis of the output starts, or -1 for the constant.
SCULL_DEVICE int64_t SourceOfLine(const PadSpec& spec, int64_t line) {
  const int last = spec.input.size() - 1;
  int64_t source = 0;
  int64_t stride = spec.input[last];
  for (int axis = last - 1; axis >= 0; --axis) {
    const int64_t seen =
        Seen(line % spec.output[axis] - spec.before[axis], spec.input[axis], spec.border);
    if (seen < 0) return -1;
    source += seen * stride;
    stride *= spec.input[axis];
    line /= spec.output[axis];
  }
  return source;
}

template <typename T, typename Context>
void Pad(const Context& ctx, const DenseTensor& x, const PadSpec& spec, DenseTensor* out) {
  if (spec.input == spec.output && spec.before == DDim::Filled(spec.before.size(), 0)) {
    return out->ShareBufferWith(x);
  }
  const T* input = x.data<T>();
  T* output = ctx.template Alloc<T>(out);
  T constant;
  std::memcpy(&constant, spec.value, sizeof constant);
  const int64_t size = spec.input.at(-1);
  const int64_t width = spec.output.at(-1);
  const int64_t before = spec.before.at(-1);
  // A core does best with whole lines, and a GPU with single elements.
  const int64_t share = kIsCpu<Context> ? width : 1;
  const auto pad_share = [=] SCULL_DEVICE(int64_t i) {
    const int64_t line = i * share / width;
    const int64_t source = SourceOfLine(spec, line);
    T* target = output + line * width;
    for (int64_t at = i * share - line * width, end = at + share; at < end;) {
      const int64_t seen = source < 0 ? -1 : Seen(at - before, size, spec.border);
      if (seen < 0) {
        target[at++] = constant;
        continue;
      }
      const bool runs_on = seen == at - before || spec.border == Border::kCircular;
      const int64_t run = !runs_on ? 1 : size - seen < end - at ? size - seen : end - at;
      for (int64_t k = 0; k < run; ++k) target[at + k] = input[source + seen + k];
      at += run;
    }
  };
  ctx.Launch(out->numel() / share, pad_share, 30 + static_cast<double>(share) / 2);
}

template <typename T, typename Context>
void TileAs(const Context& ctx, const DenseTensor& x, const DenseTensor&, const PadSpec& spec,
            DenseTensor* out) {
  Pad<T>(ctx, x, spec, out);
}

}  // namespace

SCULL_COMMON_KERNEL(pad, Pad, SCULL_WIDTHS, complex128);
SCULL_COMMON_KERNEL(pad2d, Pad, SCULL_WIDTHS, complex128);
SCULL_COMMON_KERNEL(pad3d, Pad, SCULL_WIDTHS, complex128);
SCULL_COMMON_KERNEL(tile, Pad, SCULL_WIDTHS, complex128);
SCULL_COMMON_KERNEL(roll, Pad, SCULL_WIDTHS, complex128);
SCULL_COMMON_KERNEL(expand_as, TileAs, SCULL_WIDTHS, complex128);

}  // namespace scull
