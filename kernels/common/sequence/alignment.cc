// Each of these fills a table step by step, and keeps only its latest row.

#include <cmath>
#include <vector>

#include "kernels/common/binary_functors.h"
#include "kernels/common/pick.h"
#include "kernels/common/strided.h"
#include "ops/sequence/sequence.h"

namespace scull {
namespace {

// The rows of one sequence.
struct Stretch {
  int64_t first, length;
};

// With `lengths`, sequences of at most `most` rows start `apart` rows from each other.
std::vector<Stretch> FindStretches(const DenseTensor& tensor, const DenseTensor* lengths,
                                   int64_t count, int64_t most, int64_t apart) {
  std::vector<Stretch> stretches;
  if (lengths) {
    for (const int64_t length : ReadLengths(*lengths, count, most)) {
      stretches.push_back({std::ssize(stretches) * apart, length});
    }
  } else {
    const Sequences cuts(tensor.lod().back());
    for (int64_t i = 0; i < count; ++i) stretches.push_back({cuts.begin(i), cuts.length(i)});
  }
  return stretches;
}

std::vector<Stretch> TokenStretches(const DenseTensor& tokens, const DenseTensor* lengths,
                                    int64_t count) {
  return FindStretches(tokens, lengths, count, RowSize(tokens), RowSize(tokens));
}

const Stretch* StretchesIn(const DenseTensor& table) {
  return static_cast<const Stretch*>(table.raw_data());
}

// log(exp(a) + exp(b))
SCULL_DEVICE double AddLogarithms(double a, double b) {
  const double larger = math::Max<double>()(a, b);
  return std::isinf(larger) ? larger : larger + std::log1p(std::exp(-std::abs(a - b)));
}

// The states of a path are the labels, with a blank before, between and after them.
template <typename T>
struct CtcForward {
  SCULL_DEVICE void operator()(int64_t i) const {
    const Stretch steps = step_stretches[i], text = label_stretches[i];
    int64_t steps_needed = text.length;
    for (int64_t at = text.first; at < text.first + text.length; ++at) {
      if (!guard.Within(labels[at], classes)) return;
      steps_needed += at > text.first && labels[at] == labels[at - 1];
    }
    losses[i] = 0;
    if (steps_needed > steps.length) return;

    const int64_t states = 2 * text.length + 1;
    double* reached = scratch + 2 * text.first + i;
    for (int64_t state = 0; state < states; ++state) reached[state] = state == 0 ? 0 : -INFINITY;
    for (int64_t step = 0; step < steps.length; ++step) {
      const T* scores = logits + (steps.first + step * step_stride) * classes;
      const double total = LogOfTotal(scores);
      for (int64_t state = states - 1; state >= 0; --state) {
        const int64_t at = text.first + state / 2, label = state % 2 == 1 ? labels[at] : blank;
        double sum = reached[state];
        if (state > 0) sum = AddLogarithms(sum, reached[state - 1]);
        if (state > 1 && label != blank && label != labels[at - 1]) {
          sum = AddLogarithms(sum, reached[state - 2]);
        }
        reached[state] = sum + scores[label] - total;
      }
    }
    const double on_last_label = states > 1 ? reached[states - 2] : -INFINITY;
    losses[i] = static_cast<T>(-AddLogarithms(reached[states - 1], on_last_label));
  }

  SCULL_DEVICE double LogOfTotal(const T* scores) const {
    T largest = scores[0];
    for (int64_t k = 1; k < classes; ++k) largest = math::Max<T>()(largest, scores[k]);
    double sum = 0;
    for (int64_t k = 0; k < classes; ++k) sum += std::exp(scores[k] - largest);
    return largest + std::log(sum);
  }

  const T* logits;
  int64_t classes, step_stride, blank;
  IndexReader labels;
  const Stretch* step_stretches;
  const Stretch* label_stretches;
  IndexGuard guard;
  double* scratch;
  T* losses;
};

template <typename T, typename Context>
void CtcLoss(const Context& ctx, const DenseTensor& logits, const DenseTensor& label,
             const DenseTensor* logits_length, const DenseTensor* label_length, int blank,
             DenseTensor* loss) {
  const int64_t count = loss->numel();
  const DenseTensor steps =
      OnPlace(ctx, FindStretches(logits, logits_length, count, logits.dims()[0], 1));
  const DenseTensor texts = OnPlace(ctx, TokenStretches(label, label_length, count));
  DenseTensor scratch(DataType::kFloat64, {2 * label.numel() + count});
  ctx.Launch(
      count,
      CtcForward<T>{logits.data<T>(), logits.dims().at(-1), logits_length ? count : 1, blank,
                    IndexReader(label), StretchesIn(steps), StretchesIn(texts), ctx.Guard("label"),
                    ctx.template Alloc<double>(&scratch), ctx.template Alloc<T>(loss)},
      20 * static_cast<double>(logits.numel()) / static_cast<double>(count));
}

// A path moves on in time with a blank, and along the text with its next label.
template <typename T, typename Context>
void TransducerLoss(const Context& ctx, const DenseTensor& input, const DenseTensor& label,
                    const DenseTensor& input_lengths, const DenseTensor& label_lengths, int blank,
                    DenseTensor* loss) {
  const int64_t count = input.dims()[0], most_steps = input.dims()[1];
  const int64_t places = input.dims()[2], classes = input.dims()[3];
  const auto stretches = FindStretches(input, &input_lengths, count, most_steps, most_steps);
  for (const Stretch& each : stretches) SCULL_ENFORCE_GT(each.length, 0, "length of an input");
  const DenseTensor step_table = OnPlace(ctx, stretches);
  const DenseTensor text_table = OnPlace(ctx, TokenStretches(label, &label_lengths, count));
  const Stretch *all_steps = StretchesIn(step_table), *all_texts = StretchesIn(text_table);
  DenseTensor scratch(DataType::kFloat64, {count, places});
  double* rows = ctx.template Alloc<double>(&scratch);
  const T* scores = input.data<T>();
  T* losses = ctx.template Alloc<T>(loss);
  const IndexReader labels(label);
  const IndexGuard guard = ctx.Guard("label");
  const auto forward = [=] SCULL_DEVICE(int64_t i) {
    const Stretch steps = all_steps[i], text = all_texts[i];
    double* reached = rows + i * places;
    reached[0] = 0;
    for (int64_t place = 0; place < text.length; ++place) {
      if (!guard.Within(labels[text.first + place], classes)) return;
      reached[place + 1] = -INFINITY;
    }
    for (int64_t step = steps.first; step < steps.first + steps.length; ++step) {
      const T* here = scores + step * places * classes;
      for (int64_t place = 0; place <= text.length; ++place, here += classes) {
        if (place < text.length) {
          const double emitted = reached[place] + here[labels[text.first + place]];
          reached[place + 1] = AddLogarithms(reached[place + 1], emitted);
        }
        reached[place] += here[blank];
      }
    }
    losses[i] = static_cast<T>(-reached[text.length]);
  };
  ctx.Launch(count, forward, 50 * static_cast<double>(most_steps * places));
}

template <typename T, typename Context>
void EditDistance(const Context& ctx, const DenseTensor& hyps, const DenseTensor& refs,
                  const DenseTensor* hyps_length, const DenseTensor* refs_length, bool normalized,
                  DenseTensor* sequence_num, DenseTensor* out) {
  const int64_t count = out->numel();
  const std::vector<Stretch> stretches = TokenStretches(refs, refs_length, count);
  for (const Stretch& each : stretches) {
    SCULL_ENFORCE(!normalized || each.length > 0, "cannot normalize by an empty reference");
  }
  ctx.CopyFromHost(ctx.Alloc(sequence_num), &count, sizeof(count));
  const DenseTensor ref_table = OnPlace(ctx, stretches);
  const DenseTensor hyp_table = OnPlace(ctx, TokenStretches(hyps, hyps_length, count));
  const Stretch *all_refs = StretchesIn(ref_table), *all_hyps = StretchesIn(hyp_table);
  DenseTensor scratch(DataType::kInt64, {refs.numel() + count});
  int64_t* rows = ctx.template Alloc<int64_t>(&scratch);
  float* distances = ctx.template Alloc<float>(out);
  const IndexReader hyp_tokens(hyps), ref_tokens(refs);
  const auto compare = [=] SCULL_DEVICE(int64_t i) {
    const Stretch hyp = all_hyps[i], ref = all_refs[i];
    const math::Min<int64_t> fewer;
    int64_t* edits = rows + ref.first + i;  // to make each beginning of the reference
    for (int64_t k = 0; k <= ref.length; ++k) edits[k] = k;
    for (int64_t at = hyp.first; at < hyp.first + hyp.length; ++at) {
      int64_t diagonal = edits[0]++;
      for (int64_t k = 1; k <= ref.length; ++k) {
        const int64_t replaced = diagonal + (hyp_tokens[at] != ref_tokens[ref.first + k - 1]);
        diagonal = edits[k];
        edits[k] = fewer(replaced, fewer(edits[k], edits[k - 1]) + 1);
      }
    }
    distances[i] =
        static_cast<float>(edits[ref.length]) / static_cast<float>(normalized ? ref.length : 1);
  };
  ctx.Launch(count, compare, 1000);
}

}  // namespace

SCULL_COMMON_KERNEL(warpctc, CtcLoss, SCULL_REALS);
SCULL_COMMON_KERNEL(warprnnt, TransducerLoss, SCULL_REALS);
SCULL_COMMON_KERNEL(edit_distance, EditDistance, AnyType);

}  // namespace scull
