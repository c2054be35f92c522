// Convolution of NHWC images. There are several methods, chosen from the filter alone, so that
// weights are packed once whatever the size of the images, and a new size needs no preparation.
#pragma once

#include "kernels/cpu/simd/common.h"

namespace scull::simd {

struct Conv {
  Window window;
  int64_t in_channels = 0, out_channels = 0, groups = 1;
  bool planar_input = false;  // the input is NCHW; needs 1 group, 2+ filters, no dilation

  const float* input = nullptr;
  const float* weights = nullptr;  // packed by the same method
  float* output = nullptr;
  Epilogue epilogue;
};

// One way to compute a convolution. No size may be zero.
class ConvMethod {
 public:
  virtual const char* name() const = 0;

  // The number of floats that Pack() writes.
  virtual int64_t PackedSize(const Conv& conv) const = 0;
  // `filter` is in Paddle's layout. `scales`, if not null, multiplies each output channel.
  virtual void Pack(const Conv& conv, const float* filter, const float* scales,
                    float* packed) const = 0;

  virtual Tasks Split(const Conv& conv, int threads) const = 0;
  // Runs tasks [begin, end) of the split for that many threads.
  virtual void Run(const Conv& conv, int threads, int64_t begin, int64_t end,
                   float* scratch) const = 0;

 protected:
  ~ConvMethod() = default;
};

const ConvMethod& DirectConv();            // any convolution, as a matrix product
const ConvMethod& PlanarConv();            // a first layer, straight from NCHW
const ConvMethod& WinogradConv(int tile);  // sides of 3, 6 or 9, in output tiles of side 2 or 4
const ConvMethod& BandedConv();      // few filters, in one group, with no stride or dilation across
const ConvMethod& DepthwiseConv();   // one filter for each channel
const ConvMethod& TransposedConv();  // conv2d_transpose; the window slides over the output

// For the methods. Pixels [first, first + count) of a row, with zeros beyond its ends. They are
// copied to `spare` only if that is needed.
const float* PaddedRun(const float* row, int64_t width, int64_t channels, int64_t first,
                       int64_t count, float* spare);
// Takes sums that have their bias through the rest of the epilogue, into the output.
void FinishPixels(const Conv& conv, float* sums, int64_t first, int64_t count);

// Reads only the channels and the window's size, strides and dilations.
const ConvMethod& ChooseMethod(const Conv& conv);

}  // namespace scull::simd
