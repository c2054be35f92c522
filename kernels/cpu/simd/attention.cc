// There are two methods. Many queries go side by side in the lanes of a panel, so that the softmax
// needs no sum across lanes and the keys and values need no packing. A few queries would leave most
// lanes idle, so their vectors run along the keys and values instead.

#include "kernels/cpu/simd/attention.h"

#include <algorithm>
#include <cmath>

#include "kernels/cpu/simd/gemm.h"
#include "kernels/cpu/simd/targets.h"
#include "kernels/cpu/simd/transpose.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd/attention.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/vector_inl.h"

HWY_BEFORE_NAMESPACE();
namespace scull::simd::HWY_NAMESPACE {
namespace {

using Matrix = Matrices<const float>;

constexpr int64_t kKeyBlock = 64;  // its scores for one panel stay in the L1 cache
constexpr int64_t kWidestPanel = 3 * kLanes;
constexpr int64_t kTallestTile = 8;

// A score this far below the highest gets no weight, so that no product is subnormal and slow.
constexpr float kNegligible = -80;

HWY_INLINE Vector Weight(Vector below_peak) {
  return hn::IfThenZeroElse(hn::Lt(below_peak, Splat(kNegligible)), Exp(below_peak));
}

// Whether every element is so small that no score of two such matrices is infinite or NaN. Only
// then can keys without weight be skipped, since 0 times infinity must still give NaN.
bool IsModest(const Matrix& m, int64_t rows, int64_t columns) {
  if (m.column != 1) return false;
  Vector total = Zeros();
  for (int64_t r = 0; r < rows; ++r) {
    Vector sum = Zeros();
    for (int64_t c = 0; c < columns; c += kLanes) {
      sum = hn::Add(sum, hn::Abs(ReadUpTo(&m(r, c), columns - c)));
    }
    total = hn::Add(total, sum);
  }
  return Sum(total) < 1e18F;
}

void CopyMatrix(const Matrix& from, int64_t rows, int64_t columns, const Matrices<float>& to) {
  if (from.column == 1 && to.column == 1) {
    for (int64_t r = 0; r < rows; ++r) {
      for (int64_t c = 0; c < columns; c += kLanes) {
        WriteUpTo(ReadUpTo(&from(r, c), columns - c), &to(r, c), columns - c);
      }
    }
  } else if (from.column == 1 && to.row == 1) {
    Transpose(from.data, rows, columns, from.row, to.data, to.column);
  } else if (from.row == 1 && (to.row == 1 || to.column == 1)) {
    CopyMatrix(from.Transposed(), columns, rows, to.Transposed());
  } else {
    for (int64_t r = 0; r < rows; ++r) {
      for (int64_t c = 0; c < columns; ++c) to(r, c) = from(r, c);
    }
  }
}

// The queries of one panel, on their way through the keys. Its matrices have a column for each.
template <int kVectors>
class QueryPanel {
 public:
  QueryPanel(const Attention& job, int64_t head, int64_t first, float* scratch)
      : job_(job),
        head_(head),
        first_(first),
        count_(std::min(kWidth, job.queries - first)),
        queries_(scratch),
        scores_(queries_ + job.size * kWidth),
        penalties_(scores_ + kKeyBlock * kWidth),
        sums_(penalties_ + kKeyBlock * kWidth) {}

  HWY_NOINLINE void Run() {
    Start();
    const bool may_skip =
        job_.causal && !job_.masks[0].data && IsModest({queries_, kWidth, 1}, job_.size, kWidth);
    for (int64_t key = 0; key < job_.keys; key += kKeyBlock) {
      const int64_t keys = std::min(kKeyBlock, job_.keys - key);
      const Matrix k = job_.k.From(key), v = job_.v.From(key);
      if (may_skip && FirstToSee(key) >= count_ && IsModest(k, keys, job_.size) &&
          IsModest(v, keys, job_.value_size)) {
        continue;
      }
      Multiply(k, keys, job_.size, queries_, nullptr, scores_);
      for (const Matrix& mask : job_.masks) {
        if (mask.data) AddMask(mask.From(first_, key, head_), keys);
      }
      if (job_.causal && FirstToSee(key + keys - 1) > 0) HideLaterKeys(key, keys);
      if (!RaisePeaks(keys) && IsModest(v, keys, job_.value_size)) continue;
      Weigh(keys);
      Multiply(v.Transposed(), job_.value_size, keys, scores_, fading_, sums_);
    }
    Finish();
  }

 private:
  static constexpr int64_t kWidth = kVectors * kLanes;
  static constexpr int kRows = kRegisters == 32 || kVectors == 1 ? kTallestTile : 4;

  // C = A B, plus what C held times `kept`, if that is given. C has room for whole tiles.
  static HWY_NOINLINE void Multiply(const Matrix& a, int64_t rows, int64_t depth, const float* b,
                                    const float* kept, float* c) {
    const int64_t step = a.column;
    for (int64_t row = 0; row < rows; row += kRows, c += kRows * kWidth) {
      const float* starts[kRows];
      SCULL_UNROLL for (int r = 0; r < kRows; ++r) starts[r] = &a(std::min(row + r, rows - 1), 0);
      Vector sums[kRows * kVectors];
      SCULL_UNROLL for (int i = 0; i < kRows * kVectors; ++i) {
        sums[i] =
            kept ? hn::Mul(Read(c + i * kLanes), Read(kept + i % kVectors * kLanes)) : Zeros();
      }
      int64_t at = 0;
      for (const float* line = b; line < b + depth * kWidth; line += kWidth, at += step) {
        HideValue(at);
        Vector factors[kVectors];
        SCULL_UNROLL for (int v = 0; v < kVectors; ++v) factors[v] = Read(line + v * kLanes);
        SCULL_UNROLL for (int r = 0; r < kRows; ++r) {
          const Vector x = Splat(starts[r][at]);
          SCULL_UNROLL for (int v = 0; v < kVectors; ++v) {
            AddProduct(x, factors[v], sums[r * kVectors + v]);
          }
        }
      }
      SCULL_UNROLL for (int i = 0; i < kRows * kVectors; ++i) Write(sums[i], c + i * kLanes);
    }
  }

  void Start() {
    if (count_ < kWidth) std::fill(queries_, sums_, 0.0F);
    CopyMatrix(job_.q.From(first_, 0, head_), count_, job_.size, {queries_, 1, kWidth});
    for (float* at = queries_; at < scores_; at += kLanes) {
      Write(hn::Mul(Read(at), Splat(job_.scale)), at);
    }
    std::fill_n(sums_, RoundUp(job_.value_size, kTallestTile) * kWidth, 0.0F);
    std::fill_n(peaks_, kWidth, -INFINITY);
  }

  // The first column whose query is allowed this key, being causal.
  int64_t FirstToSee(int64_t key) const { return key - (job_.keys - job_.queries) - first_; }

  void AddMask(const Matrix& mask, int64_t keys) {
    const bool is_shared = mask.row == 0;
    if (!is_shared) CopyMatrix(mask, count_, keys, {penalties_, 1, kWidth});
    for (int64_t key = 0; key < keys; ++key) {
      SCULL_UNROLL for (int v = 0; v < kVectors; ++v) {
        const int64_t at = key * kWidth + v * kLanes;
        const Vector penalty = is_shared ? Splat(mask(0, key)) : Read(penalties_ + at);
        Write(hn::Add(Read(scores_ + at), penalty), scores_ + at);
      }
    }
  }

  void HideLaterKeys(int64_t first_key, int64_t keys) {
    for (int64_t key = 0; key < keys; ++key) {
      const Vector hidden = Splat(static_cast<float>(FirstToSee(first_key + key)));
      SCULL_UNROLL for (int v = 0; v < kVectors; ++v) {
        const auto is_hidden = hn::Lt(hn::Iota(Tag(), v * kLanes), hidden);
        float* at = scores_ + key * kWidth + v * kLanes;
        Write(hn::Add(Read(at), hn::IfThenElseZero(is_hidden, Splat(-INFINITY))), at);
      }
    }
  }

  // While all of a query's scores are minus infinity, they are measured from 0, to weigh nothing.
  static HWY_INLINE Vector Origin(Vector peak) {
    return hn::IfThenZeroElse(hn::Eq(peak, Splat(-INFINITY)), peak);
  }

  // Notes the highest scores so far, and by how much they fade the earlier weights. Returns false
  // if none of the new scores counts.
  bool RaisePeaks(int64_t keys) {
    Vector highest[kVectors], checks[kVectors];
    SCULL_UNROLL for (int v = 0; v < kVectors; ++v) {
      highest[v] = Splat(-INFINITY);
      checks[v] = Zeros();
    }
    for (int64_t key = 0; key < keys; ++key) {
      SCULL_UNROLL for (int v = 0; v < kVectors; ++v) {
        const Vector score = Read(scores_ + key * kWidth + v * kLanes);
        highest[v] = hn::Max(highest[v], score);
        checks[v] = hn::Add(checks[v], score);  // a maximum may drop a NaN, and a sum cannot
      }
    }
    bool counts = false;
    SCULL_UNROLL for (int v = 0; v < kVectors; ++v) {
      const Vector old = Read(peaks_ + v * kLanes), peak = hn::Max(old, highest[v]);
      Write(peak, peaks_ + v * kLanes);
      Write(Weight(hn::Sub(old, Origin(peak))), fading_ + v * kLanes);
      const auto is_low = hn::Lt(hn::Sub(highest[v], peak), Splat(kNegligible));
      counts |= !hn::AllTrue(Tag(), hn::And(is_low, hn::Eq(checks[v], checks[v])));
    }
    return counts;
  }

  void Weigh(int64_t keys) {
    for (int64_t column = 0; column < kWidth; column += kLanes) {
      const Vector origin = Origin(Read(peaks_ + column));
      Vector total = Zeros();
      for (int64_t key = 0; key < keys; ++key) {
        float* at = scores_ + key * kWidth + column;
        const Vector weight = Weight(hn::Sub(Read(at), origin));
        Write(weight, at);
        total = hn::Add(total, weight);
      }
      Write(hn::MulAdd(Read(totals_ + column), Read(fading_ + column), total), totals_ + column);
    }
  }

  // A query that gave no key any weight gets 0 times infinity, and so NaN, as from a softmax.
  void Finish() {
    for (int64_t column = 0; column < kWidth; column += kLanes) {
      const Vector share = hn::Div(Splat(job_.result_scale), Read(totals_ + column));
      for (int64_t row = 0; row < job_.value_size; ++row) {
        float* at = sums_ + row * kWidth + column;
        Write(hn::Mul(Read(at), share), at);
      }
    }
    CopyMatrix({sums_, 1, kWidth}, count_, job_.value_size, job_.out.From(first_, 0, head_));
  }

  const Attention& job_;
  const int64_t head_, first_, count_;
  float *const queries_, *const scores_, *const penalties_, *const sums_;
  float peaks_[kWidth] = {}, fading_[kWidth] = {}, totals_[kWidth] = {};
};

Panels PanelsOf(const Attention& job) { return {std::max<int64_t>(job.queries, 2), kLanes}; }

int64_t PanelScratch(const Attention& job) {
  return (job.size + 2 * kKeyBlock + RoundUp(job.value_size, kTallestTile)) * kWidestPanel;
}

// Rows that lie among those of other heads fall into few sets of each cache.
Matrix Compacted(const Matrix& m, int64_t rows, int64_t columns, float* scratch) {
  if (m.column == 1 && m.row <= columns) return m;
  CopyMatrix(m, rows, columns, {scratch, columns, 1});
  return {scratch, columns, 1};
}

// A task is one panel of one head.
void AttendInPanels(Attention job, int64_t begin, int64_t end, float* scratch) {
  if (end - begin > 2) {
    float* copies = scratch + PanelScratch(job);
    job.k = Compacted(job.k, job.keys, job.size, copies);
    job.v = Compacted(job.v, job.keys, job.value_size, copies + job.keys * job.size);
  }
  const Panels panels = PanelsOf(job);
  for (int64_t task = begin; task < end; ++task) {
    const int64_t head = task / panels.count(), panel = task % panels.count();
    if (panels.width(panel) == 3 * kLanes) {
      QueryPanel<3>(job, head, panels.start(panel), scratch).Run();
    } else if (panels.width(panel) == 2 * kLanes) {
      QueryPanel<2>(job, head, panels.start(panel), scratch).Run();
    } else {
      QueryPanel<1>(job, head, panels.start(panel), scratch).Run();
    }
  }
}

// A long cache is in main memory, and one head's part of it has gaps that stop the hardware's
// prefetching.
HWY_INLINE Vector ReadAndFetchAhead(const float* from, int64_t count, int64_t stride) {
  constexpr int64_t kLinesAhead = 16;
  Prefetch(reinterpret_cast<uintptr_t>(from) + kLinesAhead * stride * sizeof(float));
  return ReadUpTo(from, count);
}

template <int kRows>
HWY_INLINE void AddDotProducts(const Matrix& m, int64_t columns, const float* x, float* out) {
  Vector sums[kRows];
  SCULL_UNROLL for (int r = 0; r < kRows; ++r) sums[r] = Zeros();
  for (int64_t c = 0; c < columns; c += kLanes) {
    const Vector part = ReadUpTo(x + c, columns - c);
    SCULL_UNROLL for (int r = 0; r < kRows; ++r) {
      const float* from = m.data + r * m.row + c;
      sums[r] = hn::MulAdd(ReadAndFetchAhead(from, columns - c, m.row), part, sums[r]);
    }
  }
  SCULL_UNROLL for (int r = 0; r < kRows; ++r) out[r] += Sum(sums[r]);
}

template <int kVectors>
HWY_INLINE void AddColumns(const Matrix& m, int64_t rows, int64_t columns, const float* x,
                           float* out) {
  Vector sums[kVectors];
  SCULL_UNROLL for (int v = 0; v < kVectors; ++v) sums[v] = Zeros();
  for (int64_t c = 0; c < columns; ++c) {
    SCULL_UNROLL for (int v = 0; v < kVectors; ++v) {
      const float* from = m.data + c * m.column + v * kLanes;
      sums[v] = hn::MulAdd(ReadAndFetchAhead(from, rows, m.column), Splat(x[c]), sums[v]);
    }
  }
  SCULL_UNROLL for (int v = 0; v < kVectors; ++v) {
    WriteUpTo(hn::Add(ReadUpTo(out + v * kLanes, rows), sums[v]), out + v * kLanes, rows);
  }
}

// out += M x. One of M's strides is 1.
HWY_NOINLINE void AddMatrixTimesVector(const Matrix m, int64_t rows, int64_t columns,
                                       const float* x, float* out) {
  int64_t r = 0;
  if (m.column == 1) {
    for (; r + 4 <= rows; r += 4) AddDotProducts<4>(m.From(r), columns, x, out + r);
    for (; r < rows; ++r) AddDotProducts<1>(m.From(r), columns, x, out + r);
    return;
  }
  for (; r + 4 * kLanes <= rows; r += 4 * kLanes) {
    AddColumns<4>(m.From(r), kLanes, columns, x, out + r);
  }
  for (; r < rows; r += kLanes) AddColumns<1>(m.From(r), rows - r, columns, x, out + r);
}

// Turns one query's scores into weights. The row has room for whole vectors.
void WeighRow(const Attention& job, int64_t head, int64_t query, float* scores) {
  for (const Matrix& mask : job.masks) {
    if (!mask.data) continue;
    const Matrix row = mask.From(query, 0, head);
    int64_t key = 0;
    for (; row.column == 1 && key + kLanes <= job.keys; key += kLanes) {
      Write(hn::Add(Read(scores + key), Read(row.data + key)), scores + key);
    }
    for (; key < job.keys; ++key) scores[key] += row(0, key);
  }
  const int64_t seen = job.causal ? job.keys - job.queries + query + 1 : job.keys;
  const int64_t padded = RoundUp(job.keys, kLanes);
  for (int64_t key = std::max<int64_t>(seen, 0); key < padded; ++key) scores[key] -= INFINITY;

  Vector peak = Splat(-INFINITY), total = Zeros();
  for (int64_t key = 0; key < padded; key += kLanes) peak = hn::Max(peak, Read(scores + key));
  peak = hn::MaxOfLanes(Tag(), peak);
  for (int64_t key = 0; key < padded; key += kLanes) {
    const Vector weight = Weight(hn::Sub(Read(scores + key), peak));
    Write(weight, scores + key);
    total = hn::Add(total, weight);
  }
  const Vector share = Splat(1 / Sum(total));
  for (int64_t key = 0; key < padded; key += kLanes) {
    Write(hn::Mul(Read(scores + key), share), scores + key);
  }
}

// For each query of each head: the query itself, its result and its scores.
int64_t RowScratch(const Attention& job) {
  return RoundUp(job.size, kLanes) + RoundUp(job.value_size, kLanes) + RoundUp(job.keys, kLanes);
}

// All the heads take their turn at a block of keys while it is in cache.
void AttendInRows(const Attention& job, float* scratch) {
  const int64_t rows = job.heads * job.queries, stride = RowScratch(job);
  float *queries = scratch, *results = queries + RoundUp(job.size, kLanes);
  float* scores = results + RoundUp(job.value_size, kLanes);
  std::fill_n(scratch, rows * stride, 0.0F);
  for (int64_t r = 0; r < rows; ++r) {
    const Matrix q = job.q.From(r % job.queries, 0, r / job.queries);
    for (int64_t i = 0; i < job.size; ++i) queries[r * stride + i] = q(0, i) * job.scale;
  }
  for (int64_t key = 0; key < job.keys; key += kKeyBlock) {
    for (int64_t r = 0; r < rows; ++r) {
      AddMatrixTimesVector(job.k.From(key), std::min(kKeyBlock, job.keys - key), job.size,
                           queries + r * stride, scores + r * stride + key);
    }
  }
  for (int64_t r = 0; r < rows; ++r) {
    WeighRow(job, r / job.queries, r % job.queries, scores + r * stride);
  }
  for (int64_t key = 0; key < job.keys; key += kKeyBlock) {
    for (int64_t r = 0; r < rows; ++r) {
      AddMatrixTimesVector(job.v.From(key).Transposed(), job.value_size,
                           std::min(kKeyBlock, job.keys - key), scores + r * stride + key,
                           results + r * stride);
    }
  }
  for (int64_t r = 0; r < rows; ++r) {
    const Matrices<float> out = job.out.From(r % job.queries, 0, r / job.queries);
    for (int64_t i = 0; i < job.value_size; ++i) {
      out(0, i) = results[r * stride + i] * job.result_scale;
    }
  }
}

bool GoesInRows(const Attention& job) {
  const auto has_runs = [](const Matrix& m) { return m.row == 1 || m.column == 1; };
  return job.queries <= std::max<int64_t>(kLanes / 4, 1) && has_runs(job.k) && has_runs(job.v);
}

Tasks SplitAttentionImpl(const Attention& job) {
  const int64_t elements = job.keys * (job.size + job.value_size);
  if (GoesInRows(job)) {
    constexpr int64_t kCostOfReading = 16;
    const int64_t rows = job.heads * job.queries;
    return {1, (4 * rows + kCostOfReading) * elements, rows * RowScratch(job)};
  }
  const Panels panels = PanelsOf(job);
  return {job.heads * panels.count(), 2 * panels.width(0) * (elements + 16 * job.keys),
          PanelScratch(job) + elements};
}

void AttendImpl(const Attention& job, int64_t begin, int64_t end, float* scratch) {
  if (GoesInRows(job)) return AttendInRows(job, scratch);
  AttendInPanels(job, begin, end, scratch);
}

}  // namespace
}  // namespace scull::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scull::simd {

HWY_EXPORT(SplitAttentionImpl);
HWY_EXPORT(AttendImpl);

Tasks SplitAttention(const Attention& attention) {
  return HWY_DYNAMIC_DISPATCH(SplitAttentionImpl)(attention);
}

void Attend(const Attention& attention, int64_t begin, int64_t end, float* scratch) {
  HWY_DYNAMIC_DISPATCH(AttendImpl)(attention, begin, end, scratch);
}

}  // namespace scull::simd
#endif
