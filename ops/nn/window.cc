#include "ops/nn/window.h"

#include <algorithm>

namespace scull {
namespace {

void CheckRange(Ints values, int64_t least, const char* what) {
  for (const int64_t value : values) {
    SCULL_ENFORCE(value >= least && value <= kLargestExtent, what, " must lie between ", least,
                  " and ", kLargestExtent, ", not ", value);
  }
}

}  // namespace

Image::Image(const DDim& dims, bool is_channels_last)
    : spatial_rank(dims.size() - 2), channels_last(is_channels_last) {
  SCULL_ENFORCE(dims.size() >= 3 && dims.size() <= 5, "images have rank 3 to 5, not ", dims.size());
  CheckRange(Ints(dims.begin(), dims.end()), 0, "an image's sizes");
  batch = dims[0];
  channels = dims[channels_last ? dims.size() - 1 : 1];
  std::copy_n(dims.begin() + (channels_last ? 1 : 2), spatial_rank, size.begin() + first_axis());
  // An empty tensor's other sizes are bounded by no memory.
  DDim nonzero = dims;
  for (int64_t& length : nonzero) length = std::max<int64_t>(length, 1);
  nonzero.Product();
}

DDim Image::dims() const {
  DDim dims{batch};
  for (int axis = first_axis(); axis < 3; ++axis) dims.push_back(size[axis]);
  dims.insert(channels_last ? dims.size() : 1, channels);
  return dims;
}

bool IsChannelsLast(std::string_view format) {
  for (const char* name : {"NHWC", "NDHWC", "NWC", "NLC"}) {
    if (format == name) return true;
  }
  for (const char* name : {"NCHW", "NCDHW", "NCW", "NCL", "AnyLayout", "ANYLAYOUT"}) {
    if (format == name) return false;
  }
  Fail(StatusCode::kInvalidArgument, "unknown data format '", format, "'");
}

SlidingWindow PlaceWindow(const Image& image, Ints sizes, Ints strides, Ints paddings,
                          Ints dilations, std::string_view padding_algorithm) {
  const size_t rank = image.spatial_rank;
  SCULL_ENFORCE_EQ(sizes.size(), rank, "number of window sizes");
  SCULL_ENFORCE_EQ(strides.size(), rank, "number of strides");
  if (!dilations.empty()) SCULL_ENFORCE_EQ(dilations.size(), rank, "number of dilations");
  SCULL_ENFORCE(paddings.size() == rank || paddings.size() == 2 * rank, "expected ", rank, " or ",
                2 * rank, " paddings, got ", paddings.size());
  CheckRange(sizes, 1, "window sizes");
  CheckRange(strides, 1, "strides");
  CheckRange(dilations, 1, "dilations");

  SlidingWindow window;
  for (size_t i = 0; i < rank; ++i) {
    WindowAxis& axis = window[image.first_axis() + i];
    axis = {sizes[i], strides[i], dilations.empty() ? 1 : dilations[i]};
    if (padding_algorithm == "SAME") {
      const int64_t length = image.size[image.first_axis() + i];
      const int64_t stops = (length + axis.stride - 1) / axis.stride;
      const int64_t total = std::max<int64_t>((stops - 1) * axis.stride + axis.size - length, 0);
      axis.pad_before = total / 2;
      axis.pad_after = total - axis.pad_before;
      axis.dilation = 1;  // as in Paddle
    } else if (padding_algorithm != "VALID") {
      SCULL_ENFORCE(padding_algorithm == "EXPLICIT", "unknown padding algorithm '",
                    padding_algorithm, "'");
      const Ints pair =
          paddings.size() == rank ? paddings.subspan(i, 1) : paddings.subspan(2 * i, 2);
      CheckRange(pair, 0, "paddings");
      axis.pad_before = pair.front();
      axis.pad_after = pair.back();
    }
    SCULL_ENFORCE_LE(axis.extent(), kLargestExtent, "extent of the dilated window");
  }
  return window;
}

int64_t CountStops(const WindowAxis& axis, int64_t length, bool ceil_mode) {
  const int64_t padded = length + axis.pad_before + axis.pad_after;
  // Division rounds toward zero, so a window that overhangs by less than a stride stops once.
  // Published models rely on that.
  const int64_t stops =
      (padded - axis.extent() + (ceil_mode ? axis.stride - 1 : 0)) / axis.stride + 1;
  SCULL_ENFORCE(stops > 0, "a window of ", axis.extent(), " does not fit a padded length of ",
                padded);
  SCULL_ENFORCE_LE(stops, kLargestExtent, "size of the output");
  return stops;
}

}  // namespace scull
