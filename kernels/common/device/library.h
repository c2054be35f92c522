#pragma once

// This folder is compiled for every place but the CPU, which has tuned kernels of its own. It does
// all the index work around matrix products and convolutions, so that what a back end must take
// from its vendor's libraries is only what this file declares.

#include <memory>
#include <string>

#include "kernels/common/place.h"
#include "ops/nn/conv.h"

namespace scull {

// BLAS's strided, batched product, argument for argument: C = alpha * op(A) * op(B), where C is
// m by n and every matrix is stored by columns. No size is 0.
template <typename T>
struct Gemm {
  struct Operand {
    const T* data;
    bool transposed;
    int leading;     // from one stored column to the next
    int64_t stride;  // from one matrix of the batch to the next; may be 0
  };

  int m, n, k;
  T alpha;
  Operand a, b;
  T* c;  // dense
  int batch;
};

void RunGemm(const PlaceContext& ctx, const Gemm<float>& gemm);
void RunGemm(const PlaceContext& ctx, const Gemm<double>& gemm);

// A view may start at any element, but convolution libraries read 16 bytes at a time.
inline bool IsAligned(const void* data) { return reinterpret_cast<uintptr_t>(data) % 16 == 0; }

// A float32 convolution that a library has prepared.
class LibraryConv {
 public:
  virtual ~LibraryConv() = default;

  // Takes aligned addresses. Returns false, having queued nothing, if the library declines after
  // all.
  [[nodiscard]] virtual bool Run(const PlaceContext& ctx, const float* input, const float* filter,
                                 float* output) const = 0;
  virtual std::string Describe() const = 0;
};

// Both images have their channels first and two or three axes. Each axis has `pad_before` at both
// ends, and its windows then fit. No tensor is empty, and all sizes and counts fit an int. Returns
// null if the library has no way to do it.
std::unique_ptr<LibraryConv> PlanLibraryConv(const PlaceContext& ctx, const ConvSpec& conv);

// The image that the window slides over, and the one that has a pixel for each stop.
inline const Image& FieldOf(const ConvSpec& conv) { return conv.transposed ? conv.out : conv.in; }
inline const Image& StopsOf(const ConvSpec& conv) { return conv.transposed ? conv.in : conv.out; }

inline DDim FilterDims(const ConvSpec& conv) {
  DDim dims{StopsOf(conv).channels, FieldOf(conv).channels / conv.groups};
  for (int axis = conv.in.first_axis(); axis < 3; ++axis) dims.push_back(conv.window[axis].size);
  return dims;
}

}  // namespace scull
