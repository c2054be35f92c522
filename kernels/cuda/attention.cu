// Attention in one pass over the keys (Dao et al., "FlashAttention"). A block keeps some queries in
// shared memory, a warp to every 16, and brings in the keys and values a tile at a time. When a
// tile raises a row's peak score, what the row has summed so far fades to match.

#include <climits>

#include "kernels/common/device/library.h"
#include "kernels/cuda/warp_tiles.cuh"

namespace scull {
namespace {

// Heads are padded with zeros to kSize.
template <typename T, int kSize>
struct SharedTile {
  static constexpr int kRows = sizeof(T) * kSize > 256 ? 32 : 64;
  static constexpr int kThreads = kRows / 16 * 32;
  static constexpr int kEach = 16 / sizeof(T);
  static constexpr int kStep = kSize + kEach;  // so that the rows start in different banks

  // From the operand's row `first` on, of `rows` in all.
  __device__ void Load(const Attention& job, const fused::AttentionSpec::Operand& operand,
                       const T* matrix, int64_t first, int64_t rows, int64_t columns) {
    using Piece = Adjacent<T, kEach>;
    const int64_t row_step = job.RowStep(operand), column_step = job.ColumnStep(operand);
    const bool has_pieces = column_step == 1 && columns % kEach == 0 && row_step % kEach == 0 &&
                            reinterpret_cast<uintptr_t>(matrix) % sizeof(Piece) == 0;
    __syncthreads();
    if (has_pieces) {
      SCULL_UNROLL
      for (int turn = 0; turn < kRows * kSize / kEach / kThreads; ++turn) {
        const int i = (turn * kThreads + threadIdx.x) * kEach, row = i / kSize, column = i % kSize;
        Piece piece{};
        if (first + row < rows && column < columns) {
          piece = *reinterpret_cast<const Piece*>(matrix + (first + row) * row_step + column);
        }
        *reinterpret_cast<Piece*>(At(row, column)) = piece;
      }
    } else {
#pragma unroll 4
      for (int i = threadIdx.x; i < kRows * kSize; i += kThreads) {
        const int row = i / kSize, column = i % kSize;
        const bool is_inside = first + row < rows && column < columns;
        *At(row, column) =
            is_inside ? matrix[(first + row) * row_step + column * column_step] : T{};
      }
    }
    __syncthreads();
  }

  __device__ T* At(int row, int column) { return elements + row * kStep + column; }

  alignas(16) T elements[kRows * kStep];
};

// The four threads that share a row.
template <typename Combine>
__device__ float AcrossRow(float value, Combine combine) {
  value = combine(value, __shfl_xor_sync(~0U, value, 1));
  return combine(value, __shfl_xor_sync(~0U, value, 2));
}

// What a thread knows of its two queries.
template <int kSize, int kKeys>
struct QueryPair {
  __device__ int64_t Query(int i) const { return first_query + 8 * (i / 2); }

  __device__ void Penalise(const Attention& job, int64_t item, int64_t first_key) {
    const fused::AttentionSpec& spec = job.spec;
    first_key += TileColumn();
    ForEach(scores, [&](int, int, float& score) { score *= spec.scale; });
#pragma unroll 1
    for (size_t m = 0; m < fused::kMostMasks && job.masks[m]; ++m) {
      const int64_t row_step = job.RowStep(spec.masks[m]),
                    column_step = job.ColumnStep(spec.masks[m]);
      const int64_t start = job.Start(spec.masks[m], item);
      ForEach(scores, [&](int column, int i, float& score) {
        if (Query(i) >= spec.queries || first_key + column >= spec.keys) return;
        score += job.masks[m][start + Query(i) * row_step + (first_key + column) * column_step];
      });
    }
    if (!spec.causal && first_key + kKeys <= spec.keys) return;
    ForEach(scores, [&](int column, int i, float& score) {
      if (job.IsHidden(Query(i), first_key + column)) score -= INFINITY;
      if (first_key + column >= spec.keys) score = -INFINITY;
    });
  }

  // Turns the scores into weights.
  __device__ void Weigh() {
    Lanes<2> highest = peaks, origins, fading;
    ForEach(scores,
            [&](int, int i, float& score) { highest[i / 2] = fmaxf(highest[i / 2], score); });
    for (int r = 0; r < 2; ++r) {
      highest[r] = AcrossRow(highest[r], [](float a, float b) { return fmaxf(a, b); });
      origins[r] = highest[r] == -INFINITY ? 0 : highest[r];  // a later tile may still have a score
      fading[r] = expf(peaks[r] - origins[r]);
      totals[r] *= fading[r];
    }
    peaks = highest;
    ForEach(scores, [&](int, int i, float& score) {
      totals[i / 2] += score = expf(score - origins[i / 2]);
    });
    ForEach(sums, [&](int, int i, float& sum) { sum *= fading[i / 2]; });
  }

  __device__ void Write(const Attention& job, int64_t item) {
    const fused::AttentionSpec& spec = job.spec;
    for (float& total : totals)
      total = spec.result_scale / AcrossRow(total, [](float a, float b) { return a + b; });
    const int64_t start = job.Start(spec.out, item);
    const int64_t row_step = job.RowStep(spec.out), column_step = job.ColumnStep(spec.out);
    ForEach(sums, [&](int column, int i, float& sum) {
      column += TileColumn();
      if (Query(i) >= spec.queries || column >= spec.value_size) return;
      job.out.Set(start + Query(i) * row_step + column * column_step, sum * totals[i / 2]);
    });
  }

  // `visit` gets each element's distance from the thread's first column, and its place in its tile.
  template <int kTiles, typename Visitor>
  __device__ static void ForEach(ResultTile (&tiles)[kTiles], const Visitor& visit) {
    SCULL_UNROLL
    for (int tile = 0; tile < kTiles; ++tile) {
      SCULL_UNROLL
      for (int i = 0; i < 4; ++i) visit(8 * tile + i % 2, i, tiles[tile][i]);
    }
  }

  int64_t first_query;
  Lanes<2> peaks{-INFINITY, -INFINITY}, totals{};
  ResultTile sums[kSize / 8]{}, scores[kKeys / 8]{};
};

template <typename T, int kSize>
__global__ void __launch_bounds__(SharedTile<T, kSize>::kThreads)
    Attend(const __grid_constant__ Attention job, unsigned blocks_per_item) {
  using Tile = SharedTile<T, kSize>;
  __shared__ Tile queries, others;
  const fused::AttentionSpec& spec = job.spec;
  const int64_t item = blockIdx.x / blocks_per_item;
  const int64_t first_query = int64_t{blockIdx.x % blocks_per_item} * Tile::kRows;
  const int warp_row = threadIdx.x / 32 * 16;
  const T* keys = static_cast<const T*>(job.k.data()) + job.Start(spec.k, item);
  const T* values = static_cast<const T*>(job.v.data()) + job.Start(spec.v, item);
  queries.Load(job, spec.q, static_cast<const T*>(job.q.data()) + job.Start(spec.q, item),
               first_query, spec.queries, spec.size);

  QueryPair<kSize, Tile::kRows> pair{first_query + warp_row + TileRow()};
  for (int64_t first_key = 0; first_key < spec.keys; first_key += Tile::kRows) {
    others.Load(job, spec.k, keys, first_key, spec.keys, spec.size);
    pair.ForEach(pair.scores, [](int, int, float& score) { score = 0; });
#pragma unroll 2
    for (int k = 0; k < kSize; k += 8) {
      const LeftTile<T> left(queries.At(warp_row, k), Tile::kStep);
      SCULL_UNROLL
      for (int n = 0; n < Tile::kRows / 8; ++n) {
        left.template AddProduct<true>(others.At(8 * n, k), Tile::kStep, pair.scores[n]);
      }
    }
    pair.Penalise(job, item, first_key);
    pair.Weigh();
    others.Load(job, spec.v, values, first_key, spec.keys, spec.value_size);
    SCULL_UNROLL
    for (int k = 0; k < Tile::kRows / 8; ++k) {
      const LeftTile<T> left(pair.scores[k]);
      SCULL_UNROLL
      for (int n = 0; n < kSize / 8; ++n) {
        left.template AddProduct<false>(others.At(8 * k, 8 * n), Tile::kStep, pair.sums[n]);
      }
    }
  }
  pair.Write(job, item);
}

template <typename T, int kSize>
bool Launch(const CUDAContext& ctx, const Attention& job) {
  using Tile = SharedTile<T, kSize>;
  const int64_t each = (job.spec.queries - 1) / Tile::kRows + 1,
                blocks = each * job.spec.batch.Product();
  if (std::max(job.spec.size, job.spec.value_size) > kSize || blocks > INT_MAX) return false;
  ctx.LaunchGrid(Attend<T, kSize>, static_cast<unsigned>(blocks), Tile::kThreads, job,
                 static_cast<unsigned>(each));
  return true;
}

template <typename T>
bool LaunchTightest(const CUDAContext& ctx, const Attention& job) {
  return Launch<T, 32>(ctx, job) || Launch<T, 64>(ctx, job) || Launch<T, 128>(ctx, job);
}

}  // namespace

bool AttendInOnePass(const CUDAContext& ctx, const Attention& job) {
  if (getenv("X_NOFLASH")) return false;
  return job.q.dtype() == DataType::kFloat16 ? LaunchTightest<float16>(ctx, job)
                                             : LaunchTightest<float>(ctx, job);
}

}  // namespace scull
