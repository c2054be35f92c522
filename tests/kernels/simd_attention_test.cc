#include "kernels/cpu/simd/attention.h"

#include "tests/kernels/simd_testing.h"

namespace scull::testing {
namespace {

using Matrix = simd::Matrices<const float>;

// By the definition, so that infinities and NaN go wherever arithmetic takes them.
std::vector<double> AttendOneQuery(const simd::Attention& job, int64_t head, int64_t query) {
  std::vector<double> scores(job.keys), result(job.value_size);
  double peak = -INFINITY, total = 0;
  for (int64_t key = 0; key < job.keys; ++key) {
    double& score = scores[key];
    for (int64_t i = 0; i < job.size; ++i) {
      score += double{job.scale} * job.q.From(0, 0, head)(query, i) * job.k(key, i);
    }
    for (const Matrix& mask : job.masks) {
      if (mask.data) score += mask.From(0, 0, head)(query, key);
    }
    if (job.causal && key > query + job.keys - job.queries) score -= INFINITY;
    peak = std::max(peak, score);
  }
  for (double& score : scores) total += score = std::exp(score - peak);
  for (int64_t key = 0; key < job.keys; ++key) {
    for (int64_t i = 0; i < job.value_size; ++i) {
      result[i] += job.result_scale * scores[key] / total * job.v(key, i);
    }
  }
  return result;
}

// Rows first or columns first, with or without gaps, or with no stride of 1 at all.
template <typename Float>
simd::Matrices<Float> SomeLayout(Dice& dice, int64_t rows, int64_t columns) {
  const int64_t gap = dice.OneOf({0, 0, 5}), step = dice.OneOf({1, 1, 1, 1, 2});
  const int64_t head = (rows + gap) * (columns + gap) * step;
  if (dice.Between(0, 2) > 0) return {nullptr, (columns + gap) * step, step, head};
  return {nullptr, step, (rows + gap) * step, head};
}

struct Problem {
  Problem(Dice& dice, int64_t queries, int64_t keys) {
    job.heads = dice.Between(1, 2);
    job.queries = queries;
    job.keys = keys;
    job.size = dice.OneOf({1, 7, 16, 19});
    job.value_size = dice.OneOf({1, 8, 15, 67});
    job.scale = 0.75F;
    job.result_scale = 0.5F;
    job.q = Filled(dice, q, queries, job.size);
    job.k = Filled(dice, k, keys, job.size);
    job.v = Filled(dice, v, keys, job.value_size);
    job.out = SomeLayout<float>(dice, queries, job.value_size);
  }

  Matrix Filled(Dice& dice, std::vector<float>& values, int64_t rows, int64_t columns) const {
    Matrix matrix = SomeLayout<const float>(dice, rows, columns);
    values = dice.Floats(job.heads * matrix.head, 2);
    matrix.data = values.data();
    return matrix;
  }

  void Check() {
    std::vector<std::vector<double>> want;
    for (int64_t row = 0; row < job.heads * job.queries; ++row) {
      want.push_back(AttendOneQuery(job, row / job.queries, row % job.queries));
    }
    ForEachTarget([&] {
      const simd::Tasks tasks = simd::SplitAttention(job);
      Guarded out(job.heads * job.out.head), scratch(tasks.scratch);
      job.out.data = out.data();
      simd::Attend(job, 0, 1, scratch.data());
      if (tasks.count > 1) simd::Attend(job, 1, tasks.count, scratch.data());
      int64_t wrong = 0;
      for (int64_t row = 0; row < std::ssize(want); ++row) {
        for (int64_t i = 0; i < job.value_size; ++i) {
          const double got = job.out.From(0, 0, row / job.queries)(row % job.queries, i);
          const double right = want[row][i];
          wrong += std::isnan(right) ? !std::isnan(got)
                                     : got != right && !(std::abs(got - right) < 1e-5);
        }
      }
      REQUIRE(wrong == 0);
    });
  }

  simd::Attention job;
  std::vector<float> q, k, v, masks[2];
};

void Set(const Matrix& matrix, int64_t row, int64_t column, float value) {
  const_cast<float&>(matrix(row, column)) = value;
}

TEST_CASE("attention follows its formula for any sizes, strides and masks") {
  Dice dice;
  for (int round = 0; round < 120; ++round) {
    Problem problem(dice, dice.OneOf({1, 1, 2, 4, 9, 17, 50, 101}),
                    dice.OneOf({1, 5, 64, 65, 150}));
    simd::Attention& job = problem.job;
    CAPTURE(round, job.queries, job.keys, job.size, job.value_size);
    job.causal = job.keys >= job.queries && round % 3 == 0;
    for (int64_t i = 0, count = dice.Between(0, 2); i < count; ++i) {
      Matrix& mask = job.masks[i] = problem.Filled(dice, problem.masks[i], job.queries, job.keys);
      for (int64_t* stride : {&mask.row, &mask.column, &mask.head}) {
        if (dice.Between(0, 2) == 0) *stride = 0;
      }
    }
    problem.Check();
  }
}

TEST_CASE("hidden keys, infinities and NaN give what the formula gives") {
  Dice dice;
  for (int round = 0; round < 160; ++round) {
    Problem problem(dice, dice.OneOf({1, 3, 48}), 140);
    simd::Attention& job = problem.job;
    CAPTURE(round, job.queries, job.size, job.value_size);
    job.causal = round % 5 < 2;
    Matrix mask = problem.Filled(dice, problem.masks[0], job.queries, job.keys);
    if (round % 5 > 0) job.masks[0] = mask;
    // Whole blocks of keys are hidden, at the start or at the end, and from one query all of them.
    for (int64_t query = 0; query < job.queries; ++query) {
      for (int64_t key = 0; key < job.keys; ++key) {
        const bool is_hidden = round % 2 == 0 ? key < 70 : key >= 60;
        if (is_hidden || (query == 2 && round % 3 == 0)) Set(mask, query, key, -INFINITY);
      }
    }
    const float odd = std::array{INFINITY, -INFINITY, NAN}[dice.Between(0, 2)];
    const int64_t key = dice.OneOf({3, 100, 135}), query = dice.Between(0, job.queries - 1);
    const int64_t where = dice.Between(0, 4);
    if (where == 0) Set(job.q, query, 0, odd);
    if (where == 1) Set(job.k, key, 0, odd);
    if (where == 2) Set(job.v, key, 0, odd);
    if (where == 3) Set(mask, query, key, odd);
    problem.Check();
  }
}

}  // namespace
}  // namespace scull::testing
