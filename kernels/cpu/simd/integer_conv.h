// Convolution of levels. A task takes a rectangle of the output. It first stages the input under
// that rectangle, with its padding, in the words that the target multiplies, and the product then
// reads each window where it lies.
#pragma once

#include "kernels/cpu/simd/conv.h"
#include "kernels/cpu/simd/integer_product.h"

namespace scull::simd {

class IntegerConv {
 public:
  // Reads only the sizes of `conv`, of which none may be zero. Without those of its images, it can
  // only pack.
  explicit IntegerConv(const Conv& conv);

  const char* name() const { return is_depthwise_ ? "int8 depthwise" : "int8 direct"; }

  int64_t PackedWords() const;
  // `filter` is in Paddle's layout, and `channels` has the ChannelRows.
  void Pack(const int8_t* filter, const float* channels, int32_t* packed) const;

  Tasks Split(int threads) const;
  // Runs tasks [begin, end) of the split for that many threads.
  void Run(const int8_t* input, const int32_t* packed, const IntegerEpilogue& epilogue, int threads,
           int64_t begin, int64_t end, float* scratch) const;

 private:
  struct Tap;
  struct Layout;
  struct Rectangle;

  Tap TapOf(int64_t step) const;
  int64_t SourceOf(const Tap& tap, int64_t level) const;
  int64_t PanelStart(int64_t panel) const { return vectors_ * panel / panels_ * format_.lanes; }

  void StageRows(const int8_t* input, const Layout& layout, const Rectangle& part,
                 std::byte* band) const;
  void StageColumns(const int8_t* input, const Layout& layout, const Rectangle& part,
                    const int8_t* zeros, std::byte* band) const;

  Conv conv_;
  WordFormat format_;
  bool is_depthwise_;
  int64_t planes_, pixel_;  // of an input image, and the levels of one pixel in a plane
  int64_t merged_ = 1;      // neighbouring pixels of a depthwise output that make one row
  int64_t groups_, columns_, vectors_, panels_;   // the last three in each group
  int64_t run_levels_, run_steps_, runs_across_;  // of levels that lie together under a window
  int64_t steps_;
};

}  // namespace scull::simd
