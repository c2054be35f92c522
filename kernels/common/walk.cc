// The kernels that read or write along a walk: rearranging, slicing and diagonals.

#include "ops/walk.h"

#include "kernels/common/strided.h"
#include "ops/slice.h"
#include "ops/window.h"

namespace scull {
namespace {

void ReadAlong(const PlaceContext& ctx, const DenseTensor& x, const Walk& walk, DenseTensor* out) {
  // A view of a sliver would hold on to all of x, and the next write to x would have to copy it.
  constexpr int64_t kSliver = 64;
  const bool is_sliver = out->numel() < x.numel() / kSliver;
  if (walk.IsContiguous() && !is_sliver) return out->ShareBufferWith(x, walk.first);
  CopyStrided(ctx, walk.space, x, {walk.first, walk.strides}, out, {0, walk.space.Strides()});
}

void WriteAlong(const PlaceContext& ctx, const DenseTensor& x, const Walk& walk, DenseTensor* out) {
  CopyStrided(ctx, walk.space, x, {0, walk.space.Strides()}, out, {walk.first, walk.strides});
}

template <WalkChooser kChoose>
struct Along {
  struct Spec : Walk {
    explicit Spec(const ExecutionContext& context) : Walk(kChoose(context)) {}
  };

  template <typename T, typename Context>
  static void Read(const Context& ctx, const DenseTensor& x, const Spec& walk, DenseTensor* out) {
    ReadAlong(ctx, x, walk, out);
  }

  // For an op that may take its shape from a second input.
  template <typename T, typename Context>
  static void ReadLike(const Context& ctx, const DenseTensor& x, const DenseTensor*,
                       const Spec& walk, DenseTensor* out) {
    ReadAlong(ctx, x, walk, out);
  }
};

template <typename T, typename Context>
void SetValue(const Context& ctx, const DenseTensor& input, const DenseTensor* value,
              const SetValueSpec& spec, DenseTensor* out) {
  StartFrom(ctx, input, out);
  if (spec.space.Product() == 0) return;
  DenseTensor listed(input.dtype(), spec.value_dims);
  if (!value) ctx.CopyFromHost(ctx.Alloc(&listed), spec.listed.data(), spec.listed.size());
  CopyStrided(ctx, spec.space, value ? *value : listed,
              {0, BroadcastStrides(spec.value_dims, spec.space)}, out, {spec.first, spec.strides});
}

template <typename T, typename Context>
void TemporalShift(const Context& ctx, const DenseTensor& x, int64_t frames, float ratio,
                   std::string_view format, DenseTensor* out) {
  const Image image(x.dims(), IsChannelsLast(format));
  const int64_t frame = image.channels * image.pixels();
  const DDim strides{frames * frame, frame, image.channel_stride(), image.pixel_stride()};
  const auto move = [&](int64_t begin, int64_t end, int64_t from_frame, int64_t to_frame) {
    const int64_t first = begin * image.channel_stride();
    CopyStrided(ctx,
                {image.batch / frames, frames - from_frame - to_frame, end - begin, image.pixels()},
                x, {first + from_frame * frame, strides}, out, {first + to_frame * frame, strides});
  };
  const auto channels = static_cast<float>(image.channels);
  const int64_t shifted = std::min(static_cast<int64_t>(channels * 2 * ratio), image.channels);
  const auto later = static_cast<int64_t>(channels * ratio);
  Fill(ctx, out, 0);
  move(0, later, 0, 1);
  move(later, shifted, 1, 0);
  move(shifted, image.channels, 0, 0);
}

template <typename T, typename Context>
void Diagonal(const Context& ctx, const DenseTensor& x, int offset, int axis1, int axis2,
              DenseTensor* out) {
  ReadAlong(ctx, x, DiagonalWalk(x.dims(), offset, axis1, axis2), out);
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

SCULL_COMMON_KERNEL(transpose2, Along<TransposeWalk>::Read, AnyType);
SCULL_COMMON_KERNEL(flip, Along<FlipWalk>::Read, AnyType);
SCULL_COMMON_KERNEL(expand_v2, Along<ExpandWalk>::Read, AnyType);
SCULL_COMMON_KERNEL(expand_as_v2, Along<ExpandWalk>::ReadLike, AnyType);
SCULL_COMMON_KERNEL(pixel_shuffle, Along<PixelShuffleWalk>::Read, AnyType);
SCULL_COMMON_KERNEL(pixel_unshuffle, Along<PixelUnshuffleWalk>::Read, AnyType);
SCULL_COMMON_KERNEL(channel_shuffle, Along<ChannelShuffleWalk>::Read, AnyType);
SCULL_COMMON_KERNEL(slice, Along<SliceWalk>::Read, AnyType);
SCULL_COMMON_KERNEL(strided_slice, Along<StridedSliceWalk>::Read, AnyType);
SCULL_COMMON_KERNEL(crop_tensor, Along<CropWalk>::ReadLike, AnyType);
SCULL_COMMON_KERNEL(set_value, SetValue, AnyType);
SCULL_COMMON_KERNEL(temporal_shift, TemporalShift, AnyType);
SCULL_COMMON_KERNEL(diagonal, Diagonal, AnyType);
SCULL_COMMON_KERNEL(diag_v2, Diag, AnyType);
SCULL_COMMON_KERNEL(diag_embed, DiagEmbed, AnyType);
SCULL_COMMON_KERNEL(fill_diagonal_tensor, FillDiagonal, AnyType);

}  // namespace scull
