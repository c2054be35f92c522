#include <algorithm>

#include "framework/core/cpu_context.h"
#include "framework/registry/kernel_function.h"
#include "ops/sequence/sequence.h"

namespace scull {
namespace {

// What a path of tags scores beside its emissions. `first` and `last` may be null.
template <typename T>
struct Transitions {
  int64_t tags;
  const T* first;
  const T* between;  // [from][to]
  const T* last;
};

// Writes the best path through `steps` rows of emissions, and returns its score.
template <typename T>
T Viterbi(const CPUContext& ctx, const Transitions<T>& transitions, const T* emissions,
          int64_t steps, int64_t* path) {
  const int64_t tags = transitions.tags;
  DenseTensor scores(kDataTypeOf<T>, {2, tags}), origins(DataType::kInt32, {steps, tags});
  T* best = ctx.Alloc<T>(&scores);
  T* next = best + tags;
  int32_t* came_from = ctx.Alloc<int32_t>(&origins);
  const auto add = [&](const T* row) {
    for (int64_t tag = 0; row != nullptr && tag < tags; ++tag) best[tag] += row[tag];
  };

  std::copy_n(emissions, tags, best);
  add(transitions.first);
  for (int64_t step = 1; step < steps; ++step) {
    int32_t* origin = came_from + step * tags;
    for (int32_t from = 0; from < tags; ++from) {
      for (int64_t to = 0; to < tags; ++to) {
        const T score = best[from] + transitions.between[from * tags + to];
        if (from > 0 && !(score > next[to])) continue;
        next[to] = score;
        origin[to] = from;
      }
    }
    std::swap(best, next);
    add(emissions + step * tags);
  }
  if (steps > 0) add(transitions.last);

  const T* winner = std::max_element(best, best + tags);
  for (int64_t step = steps - 1, tag = winner - best; step >= 0; --step) {
    path[step] = tag;
    if (step > 0) tag = came_from[step * tags + tag];
  }
  return *winner;
}

template <typename T, typename Context>
void CrfDecoding(const Context& ctx, const DenseTensor& emission, const DenseTensor& transition,
                 const DenseTensor* label, const DenseTensor* length, DenseTensor* out) {
  const int64_t tags = transition.dims()[1];
  const T* weights = transition.data<T>();
  int64_t* path = ctx.template Alloc<int64_t>(out);
  std::fill_n(path, out->numel(), 0);
  const auto decode = [&](int64_t first, int64_t steps) {
    if (steps == 0) return;
    Viterbi<T>(ctx, {tags, weights, weights + 2 * tags, weights + tags},
               emission.data<T>() + first * tags, steps, path + first);
    for (int64_t i = first; label && i < first + steps; ++i) {
      path[i] = path[i] == label->data<int64_t>()[i];
    }
  };
  if (length) {
    const int64_t count = emission.dims()[0], steps = emission.dims()[1];
    const std::vector<int64_t> lengths = ReadLengths(*length, count, steps);
    for (int64_t i = 0; i < count; ++i) decode(i * steps, lengths[i]);
  } else {
    const Sequences sequences(emission, "Emission");
    for (int64_t i = 0; i < sequences.count(); ++i) decode(sequences.begin(i), sequences.length(i));
  }
}

template <typename T, typename Context>
void ViterbiDecode(const Context& ctx, const DenseTensor& input, const DenseTensor& transition,
                   const DenseTensor& length, bool has_end_tags, DenseTensor* scores_out,
                   DenseTensor* path_out) {
  const int64_t count = input.dims()[0], steps = input.dims()[1], tags = input.dims()[2];
  const std::vector<int64_t> lengths = ReadLengths(length, count, steps);
  const int64_t longest = lengths.empty() ? 0 : std::ranges::max(lengths);
  T* scores = ctx.template Alloc<T>(scores_out);
  int64_t* paths = ctx.template Alloc<int64_t>(&path_out->Resize({count, longest}));
  std::fill_n(paths, path_out->numel(), 0);
  const T* weights = transition.data<T>();
  const Transitions<T> transitions{tags, has_end_tags ? weights + (tags - 1) * tags : nullptr,
                                   weights, has_end_tags ? weights + (tags - 2) * tags : nullptr};
  for (int64_t i = 0; i < count; ++i) {
    scores[i] = Viterbi(ctx, transitions, input.data<T>() + i * steps * tags, lengths[i],
                        paths + i * longest);
  }
}

template <typename T, typename Context>
void CtcAlign(const Context& ctx, const DenseTensor& input, const DenseTensor* input_length,
              int blank, bool merge_repeated, int padding_value, DenseTensor* output,
              DenseTensor* output_length) {
  const T* tokens = input.data<T>();
  T* lengths_out = ctx.template Alloc<T>(output_length);
  const auto collapse = [&](int64_t first, int64_t steps, T* kept) {
    int64_t count = 0;
    for (int64_t i = first; i < first + steps; ++i) {
      const bool is_repeat = merge_repeated && i > first && tokens[i] == tokens[i - 1];
      if (tokens[i] != blank && !is_repeat) kept[count++] = tokens[i];
    }
    *lengths_out++ = static_cast<T>(count);
    return count;
  };

  if (input.lod().empty()) {
    const int64_t count = input.dims()[0], steps = input.dims()[1];
    const std::vector<int64_t> lengths = ReadLengths(*input_length, count, steps);
    T* kept = ctx.template Alloc<T>(output);
    std::fill_n(kept, output->numel(), padding_value);
    for (int64_t i = 0; i < count; ++i) collapse(i * steps, lengths[i], kept + i * steps);
    return;
  }

  const Sequences sequences(input, "Input");
  T* kept = ctx.template Alloc<T>(&output->Resize({input.numel() + 1, 1}));
  std::vector<size_t> offsets = {0};
  for (int64_t i = 0; i < sequences.count(); ++i) {
    const size_t end = offsets.back();
    offsets.push_back(end + collapse(sequences.begin(i), sequences.length(i), kept + end));
  }
  const auto count = static_cast<int64_t>(offsets.back());
  output->Resize({std::max<int64_t>(count, 1), 1});
  if (count == 0) {
    kept[0] = -1;  // how Paddle says that nothing is left; no LoD fits this row
  } else {
    output->set_lod({std::move(offsets)});
  }
}

}  // namespace

SCULL_REGISTER_KERNEL(crf_decoding, CPU, ALL_LAYOUT, CrfDecoding, float);
SCULL_REGISTER_KERNEL(viterbi_decode, CPU, ALL_LAYOUT, ViterbiDecode, float, double);
SCULL_REGISTER_KERNEL(ctc_align, CPU, ALL_LAYOUT, CtcAlign, int32_t, int64_t);

}  // namespace scull
