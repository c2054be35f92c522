#pragma once

// This folder is compiled for every place but the CPU, which has tuned kernels of its own. It does
// all the index work around products, convolutions and sorts, so that what a back end must take
// from its vendor's libraries is only what this file declares.

#include <memory>
#include <vector>

#include "framework/core/recently_used.h"
#include "kernels/common/device/floats.h"
#include "ops/nn/conv.h"

namespace scull {

// A view may start at any element, but libraries would rather read 16 bytes at a time.
inline bool IsAligned(const void* data) { return reinterpret_cast<uintptr_t>(data) % 16 == 0; }

// BLAS's strided, batched product: C = alpha * op(A) * op(B), where C is m by n and every matrix is
// stored by columns. No size is 0. Sums are in float32 at least.
struct Gemm {
  struct Operand {
    const void* data;
    bool transposed;
    int leading;     // from one stored column to the next
    int64_t stride;  // from one matrix of the batch to the next; may be 0
  };

  DataType dtype;         // float16, float32 or float64
  DataType result_dtype;  // the same, or float32 for float16
  int m, n, k, batch;
  double alpha;
  Operand a, b;
  void* c;  // dense
};

// Images of two or three axes. The filter's input channels are last if the images' channels are.
// Each axis has `pad_before` at both ends, and its windows then fit. All tensors are aligned, none
// is empty, and all sizes and counts fit an int.
struct Convolution {
  ConvSpec spec;
  DataType dtype;  // float16 or float32
  const void* input;
  const void* filter;
  void* output;
};

// What a library has prepared for all jobs that differ only in their addresses.
template <typename Job>
class LibraryPlan {
 public:
  virtual ~LibraryPlan() = default;
  // Returns false, having queued nothing, if the library declines after all.
  [[nodiscard]] virtual bool Run(const PlaceContext& ctx, const Job& job) const = 0;
};

// Null if the library has no way to do it.
std::shared_ptr<LibraryPlan<Gemm>> PlanInLibrary(const PlaceContext& ctx, const Gemm& job);
std::shared_ptr<LibraryPlan<Convolution>> PlanInLibrary(const PlaceContext& ctx,
                                                        const Convolution& job);

// Each context keeps one. Making a plan can take a millisecond, and shapes tend to come again.
struct PlanCache : RecentlyUsed<std::vector<int64_t>, std::shared_ptr<void>> {
  static constexpr size_t kMostPlans = 2048;
  PlanCache() : RecentlyUsed(kMostPlans) {}
};

PlanCache& PlansOf(const PlaceContext& ctx);

// These are no work for a back end. They plan unless the cache has done so, and return false if the
// library declines.
[[nodiscard]] bool RunInLibrary(const PlaceContext& ctx, const Gemm& job);
[[nodiscard]] bool RunInLibrary(const PlaceContext& ctx, const Convolution& job);

// Sorts two vectors, of uint64 keys and int64 values, by the lowest `bits` of the keys. Pairs with
// equal keys keep their order.
void SortPairs(const PlaceContext& ctx, int bits, DenseTensor* keys, DenseTensor* values);

// The image that the window slides over, and the one that has a pixel for each stop.
inline const Image& FieldOf(const ConvSpec& conv) { return conv.transposed ? conv.out : conv.in; }
inline const Image& StopsOf(const ConvSpec& conv) { return conv.transposed ? conv.in : conv.out; }

inline DDim FilterDims(const ConvSpec& conv) {
  DDim dims{StopsOf(conv).channels, FieldOf(conv).channels / conv.groups};
  for (int axis = conv.in.first_axis(); axis < 3; ++axis) dims.push_back(conv.window[axis].size);
  return dims;
}

// Whether a window with `pad_before` at both ends of that axis makes the right number of stops.
bool HasEvenPadding(const ConvSpec& conv, int axis);
// Whether its sizes and padding are as Convolution asks.
bool SuitsLibrary(const ConvSpec& conv);

}  // namespace scull
