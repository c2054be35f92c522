#pragma once

// The fused kernels of a device compute in float32, on tensors that hold float32 or float16. They
// wait for memory, so asking at each load which it is costs nothing, and one kernel serves any mix.

#include <array>
#include <cstdint>

#include "kernels/common/teams.h"

namespace scull {

// The neighbouring elements that one thread takes: four where the layout allows, and otherwise one.
template <int N>
using Lanes = std::array<float, N>;

// As one access to memory.
template <typename T, int N>
struct alignas(N * sizeof(T)) Adjacent {
  T at[N];
};

SCULL_DEVICE inline float FromHalf(float16 half) {
#ifdef __CUDA_ARCH__
  float value = 0;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(half.bits));
  return value;
#else
  return static_cast<float>(half);
#endif
}

SCULL_DEVICE inline float16 ToHalf(float value) {
#ifdef __CUDA_ARCH__
  float16 half;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half.bits) : "f"(value));
  return half;
#else
  return float16(value);
#endif
}

class Floats {
 public:
  Floats() = default;
  explicit Floats(const DenseTensor& tensor)
      : is_half_(tensor.dtype() == DataType::kFloat16),
        data_(is_half_ ? tensor.raw_data() : tensor.data<float>()) {}
  explicit Floats(const DenseTensor* tensor) : Floats(tensor ? Floats(*tensor) : Floats()) {}

  SCULL_DEVICE explicit operator bool() const { return data_ != nullptr; }
  SCULL_DEVICE const void* data() const { return data_; }
  DataType dtype() const { return is_half_ ? DataType::kFloat16 : DataType::kFloat32; }
  bool is_aligned_for_four() const {
    return reinterpret_cast<uintptr_t>(data_) % (4 * SizeOf(dtype())) == 0;
  }
  Floats From(int64_t first) const {
    Floats rest = *this;
    if (data_) rest.data_ = static_cast<const char*>(data_) + first * SizeOf(dtype());
    return rest;
  }

  SCULL_DEVICE float operator[](int64_t i) const { return Load<1>(i)[0]; }

  template <int N>
  SCULL_DEVICE Lanes<N> Load(int64_t first) const {
    Lanes<N> lanes;
    if (is_half_) {
      const Adjacent<float16, N> halves = *At<float16, N>(first);
      for (int k = 0; k < N; ++k) lanes[k] = FromHalf(halves.at[k]);
    } else {
      const Adjacent<float, N> singles = *At<float, N>(first);
      for (int k = 0; k < N; ++k) lanes[k] = singles.at[k];
    }
    return lanes;
  }

  // A step of 0 gives one element to all lanes. Any other is 1, unless there is only one lane.
  template <int N>
  SCULL_DEVICE Lanes<N> Load(int64_t first, int64_t step) const {
    if (N == 1 || step != 0) return Load<N>(first);
    const float value = (*this)[first];
    Lanes<N> lanes;
    for (int k = 0; k < N; ++k) lanes[k] = value;
    return lanes;
  }

 protected:
  template <typename T, int N>
  SCULL_DEVICE Adjacent<T, N>* At(int64_t first) const {
    return reinterpret_cast<Adjacent<T, N>*>(static_cast<T*>(const_cast<void*>(data_)) + first);
  }

  bool is_half_ = false;
  const void* data_ = nullptr;
};

class FloatOutput : public Floats {
 public:
  // Allocates the tensor.
  FloatOutput(const DeviceContext& ctx, DenseTensor* tensor)
      : Floats((ctx.Alloc(tensor), *tensor)) {}

  void* data() const { return const_cast<void*>(data_); }
  FloatOutput From(int64_t first) const { return FloatOutput(Floats::From(first)); }

  SCULL_DEVICE void Set(int64_t i, float value) const { Store<1>(i, {value}); }

  template <int N>
  SCULL_DEVICE void Store(int64_t first, const Lanes<N>& lanes) const {
    if (is_half_) {
      Adjacent<float16, N> halves;
      for (int k = 0; k < N; ++k) halves.at[k] = ToHalf(lanes[k]);
      *At<float16, N>(first) = halves;
    } else {
      Adjacent<float, N> singles;
      for (int k = 0; k < N; ++k) singles.at[k] = lanes[k];
      *At<float, N>(first) = singles;
    }
  }

 private:
  explicit FloatOutput(const Floats& floats) : Floats(floats) {}
};

// Whether rows of this length can be taken four elements at a time, in all of these.
bool SuitsFours(int64_t length, const auto&... tensors) {
  return length % 4 == 0 && (... && tensors.is_aligned_for_four());
}

template <int N, typename Functor>
struct InLanes {
  SCULL_DEVICE void operator()(int64_t i) const { functor.template Run<N>(i * N); }
  template <typename Team>
  SCULL_DEVICE void operator()(int64_t row, const Team& team) const {
    functor.template Run<N>(row, team);
  }
  Functor functor;
};

// Calls `functor.Run<N>(first)` for every N-th of `count` elements.
template <typename Functor>
void LaunchLanes(const PlaceContext& ctx, int64_t count, bool by_fours, const Functor& functor) {
  if (by_fours) return ctx.Launch(count / 4, InLanes<4, Functor>{functor});
  ctx.Launch(count, InLanes<1, Functor>{functor});
}

// LaunchTeams, for a `functor.Run<N>(row, team)`.
template <typename Functor>
void LaunchTeamsInLanes(const PlaceContext& ctx, int64_t count, int64_t length, bool by_fours,
                        const Functor& functor) {
  if (by_fours) return LaunchTeams(ctx, count, length, InLanes<4, Functor>{functor}, 1);
  LaunchTeams(ctx, count, length, InLanes<1, Functor>{functor}, 1);
}

// An element of NHWC images.
struct PixelChannel {
  SCULL_DEVICE PixelChannel(int64_t i, int64_t height, int64_t width, int64_t channels) {
    const int64_t pixel = i / channels, row = pixel / width;
    channel = i - pixel * channels;
    x = pixel - row * width;
    n = row / height;
    y = row - n * height;
  }

  int64_t n, y, x, channel;
};

}  // namespace scull

// Registers a kernel that reads its tensors as Floats.
#define SCULL_FLOATS_KERNEL(op, function)                                        \
  SCULL_AT_START_UP = ::scull::detail::RegisterFunctions<float, float16>(        \
      #op, {PlaceContext::kKind, DataLayout::ALL_LAYOUT, #function, SCULL_HERE}, \
      [](auto) { return &function; })
