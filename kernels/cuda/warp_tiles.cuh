#pragma once

// Products of small tiles by one warp, laid out as the tensor cores want them. Of a 16x8 result,
// a thread holds two neighbouring columns of two rows that are 8 apart. float16 runs on those
// cores, and float32, which they would round, does the same with ordinary multiplications.

#include "kernels/common/device/floats.h"

namespace scull {

using ResultTile = Lanes<4>;  // the upper row's two, and then the lower row's

__device__ inline int TileRow() { return threadIdx.x % 32 / 4; }
__device__ inline int TileColumn() { return threadIdx.x % 4 * 2; }

// The left factor: 16 rows of 8. All tiles in shared memory have rows `step` elements apart.
template <typename T>
struct LeftTile;

template <>
struct LeftTile<float16> {
  __device__ LeftTile(const float16* tile, int step) {
    for (int r = 0; r < 2; ++r) {
      pairs[r] =
          *reinterpret_cast<const unsigned*>(tile + (TileRow() + 8 * r) * step + TileColumn());
    }
  }
  __device__ explicit LeftTile(const ResultTile& tile) {
    for (int r = 0; r < 2; ++r)
      pairs[r] = ToHalf(tile[2 * r]).bits | unsigned{ToHalf(tile[2 * r + 1]).bits} << 16;
  }

  // Adds this times an 8x8 tile, or times its transpose.
  template <bool kTransposed>
  __device__ void AddProduct(const float16* right, int step, ResultTile& sums) const {
    const auto row =
        static_cast<unsigned>(__cvta_generic_to_shared(right + threadIdx.x % 8 * step));
    unsigned factor = 0;
    if constexpr (kTransposed) {
      asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"
                   : "=r"(factor)
                   : "r"(row)
                   : "memory");
    } else {
      asm volatile("ldmatrix.sync.aligned.m8n8.x1.trans.shared.b16 {%0}, [%1];"
                   : "=r"(factor)
                   : "r"(row)
                   : "memory");
    }
    asm volatile(
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, "
        "%1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(pairs[0]), "r"(pairs[1]), "r"(factor));
  }

  unsigned pairs[2];
};

template <>
struct LeftTile<float> {
  __device__ LeftTile(const float* tile, int step) {
    SCULL_UNROLL
    for (int r = 0; r < 2; ++r) rows[r] = ReadEight(tile + (TileRow() + 8 * r) * step);
  }
  __device__ explicit LeftTile(const ResultTile& tile) {
    SCULL_UNROLL
    for (int k = 0; k < 8; ++k) {
      for (int r = 0; r < 2; ++r) rows[r][k] = __shfl_sync(~0U, tile[2 * r + k % 2], k / 2, 4);
    }
  }

  template <bool kTransposed>
  __device__ void AddProduct(const float* right, int step, ResultTile& sums) const {
    Lanes<8> columns[2];
    if constexpr (kTransposed) {
      for (int c = 0; c < 2; ++c) columns[c] = ReadEight(right + (TileColumn() + c) * step);
    } else {
      SCULL_UNROLL
      for (int k = 0; k < 8; ++k) {
        const auto pair =
            *reinterpret_cast<const Adjacent<float, 2>*>(right + k * step + TileColumn());
        for (int c = 0; c < 2; ++c) columns[c][k] = pair.at[c];
      }
    }
    SCULL_UNROLL
    for (int k = 0; k < 8; ++k) {
      for (int i = 0; i < 4; ++i) sums[i] = fmaf(rows[i / 2][k], columns[i % 2][k], sums[i]);
    }
  }

  __device__ static Lanes<8> ReadEight(const float* first) {
    const auto* fours = reinterpret_cast<const Adjacent<float, 4>*>(first);
    const Adjacent<float, 4> a = fours[0], b = fours[1];
    return {a.at[0], a.at[1], a.at[2], a.at[3], b.at[0], b.at[1], b.at[2], b.at[3]};
  }

  Lanes<8> rows[2];
};

}  // namespace scull
