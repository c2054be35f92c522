#include <algorithm>
#include <cmath>

#include "framework/core/cpu_context.h"
#include "framework/registry/kernel_function.h"
#include "ops/sequence/lod.h"
#include "ops/sequence/sequence.h"

namespace scull {
namespace {

struct Continuation {
  // As in Paddle, the later of two hypotheses wins a tie.
  bool IsWorseThan(const Continuation& other) const {
    return std::pair(rank(), parent) < std::pair(other.rank(), other.parent);
  }
  float rank() const { return std::isnan(score) ? -INFINITY : score; }

  int64_t parent;
  int64_t word;
  float score;
};

// Keeps the best `size` that it is offered, best first.
void Offer(const Continuation& offered, size_t size, std::vector<Continuation>& beam) {
  if (beam.size() == size) {
    if (offered.IsWorseThan(beam.back())) return;
    beam.pop_back();
  }
  const auto stays_ahead = [&](const Continuation& c) { return !c.IsWorseThan(offered); };
  beam.insert(std::ranges::partition_point(beam, stays_ahead), offered);
}

template <typename T, typename Context>
void BeamSearch(const Context& ctx, const DenseTensor& pre_ids, const DenseTensor& pre_scores,
                const DenseTensor* ids, const DenseTensor& scores, int level, int beam_size,
                int end_id, bool is_accumulated, DenseTensor* selected_ids,
                DenseTensor* selected_scores, DenseTensor* parent_idx) {
  const int64_t* last_words = pre_ids.data<int64_t>();
  const T* last_scores = pre_scores.data<T>();
  const int64_t* words = ids ? ids->data<int64_t>() : nullptr;
  const T* gains = scores.data<T>();
  const int64_t width = RowSize(scores);
  LoD lod = {RowOffsets(scores.lod(), level), {0}};
  const Sequences sources(lod[0]);

  std::vector<Continuation> selected, beam;
  for (int64_t source = 0; source < sources.count(); ++source) {
    beam.clear();
    for (int64_t row = sources.begin(source); row < sources.end(source); ++row) {
      if (last_words[row] == end_id) {
        Offer({row, end_id, last_scores[row]}, beam_size, beam);
        continue;
      }
      for (int64_t column = 0, i = row * width; column < width; ++column, ++i) {
        const T score = is_accumulated ? gains[i] : last_scores[row] + std::log(gains[i]);
        Offer({row, words ? words[i] : column, score}, beam_size, beam);
      }
    }
    const auto had_ended = [&](const Continuation& c) { return last_words[c.parent] == end_id; };
    if (std::ranges::all_of(beam, had_ended)) beam.clear();
    for (int64_t row = sources.begin(source); row < sources.end(source); ++row) {
      std::ranges::copy_if(beam, std::back_inserter(selected),
                           [&](const Continuation& c) { return c.parent == row; });
      lod[1].push_back(selected.size());
    }
  }

  const int64_t count = std::ssize(selected);
  auto* out_words = ctx.template Alloc<int64_t>(&selected_ids->Resize({count, 1}));
  T* out_scores = ctx.template Alloc<T>(&selected_scores->Resize({count, 1}));
  auto* parents = ctx.template Alloc<int32_t>(&parent_idx->Resize({count}));
  for (const Continuation& c : selected) {
    *out_words++ = c.word;
    *out_scores++ = c.score;
    *parents++ = static_cast<int32_t>(c.parent);
  }
  selected_ids->set_lod(lod);
  selected_scores->set_lod(std::move(lod));
}

// What beam_search selected in one step, on the host.
struct SearchStep {
  // The rows of a source's words.
  size_t begin(size_t source) const { return lod[1][lod[0][source]]; }
  size_t end(size_t source) const { return begin(source + 1); }
  // The row, in the step before, of the word that this one continues.
  size_t ParentOf(size_t row) const {
    return std::ranges::upper_bound(lod[1], row) - lod[1].begin() - 1;
  }

  const LoD& lod;
  std::vector<int64_t> words;
  std::vector<float> scores;
};

std::vector<SearchStep> ReadSearchSteps(const Variable& id_array, const Variable& score_array) {
  const auto& ids = id_array.Get<TensorArray>();
  const auto& scores = score_array.Get<TensorArray>();
  SCULL_ENFORCE(!ids.empty(), "Ids is empty");
  SCULL_ENFORCE_EQ(scores.size(), ids.size(), "entries in Scores");
  std::vector<SearchStep> steps;
  for (size_t t = 0; t < ids.size(); ++t) {
    SCULL_ENFORCE(ids[t].initialized() && scores[t].initialized(), "entry ", t,
                  " was never written");
    const LoD& lod = ids[t].lod();
    SCULL_ENFORCE_EQ(lod.size(), 2, "levels in the LoD of entry ", t, " of Ids");
    CheckLoD(ids[t]);
    SCULL_ENFORCE(RowSize(ids[t]) == 1 && scores[t].numel() == ids[t].numel(), "entry ", t,
                  " must have one id and one score in a row");
    SCULL_ENFORCE_EQ(lod[0].size() - 1, ids[0].lod()[0].size() - 1, "sources in entry ", t);
    SCULL_ENFORCE(t == 0 || lod[0].back() == steps.back().words.size(), "entry ", t,
                  " of Ids does not continue the one before");
    steps.push_back({lod, ToVector<int64_t>(ids[t]), ToVector<float>(scores[t])});
  }
  return steps;
}

template <typename T, typename Context>
void BeamSearchDecode(const Context&, const Variable& ids, const Variable& scores, int beam_size,
                      int end_id, Variable* sentence_ids, Variable* sentence_scores) {
  const std::vector<SearchStep> steps = ReadSearchSteps(ids, scores);
  std::vector<int64_t> words;
  std::vector<float> word_scores;
  LoD lod = {{0}, {0}};
  for (size_t source = 0; source + 1 < steps[0].lod[0].size(); ++source) {
    // A source's sentences end in the last step that has words for it.
    size_t last = steps.size() - 1;
    while (last > 0 && steps[last].begin(source) == steps[last].end(source)) --last;
    std::vector<std::pair<float, size_t>> ends;
    for (size_t row = steps[last].begin(source); row < steps[last].end(source); ++row) {
      const float score = steps[last].scores[row];
      ends.emplace_back(std::isnan(score) ? INFINITY : -score, row);
    }
    SCULL_ENFORCE_LE(ends.size(), beam_size, "number of sentences for source ", source);
    std::ranges::sort(ends);

    for (auto [cost, row] : ends) {
      for (size_t t = last + 1; t-- > 0; row = steps[t].ParentOf(row)) {
        if (t < last && steps[t].words[row] == end_id) continue;  // a finished sentence repeats it
        words.push_back(steps[t].words[row]);
        word_scores.push_back(steps[t].scores[row]);
      }
      const auto first = static_cast<int64_t>(lod[1].back());
      std::reverse(words.begin() + first, words.end());
      std::reverse(word_scores.begin() + first, word_scores.end());
      lod[1].push_back(words.size());
    }
    lod[0].push_back(lod[1].size() - 1);
  }
  const DDim dims = {std::ssize(words)};
  (*sentence_ids->GetMutable<DenseTensor>() = MakeTensor(dims, words)).set_lod(lod);
  (*sentence_scores->GetMutable<DenseTensor>() = MakeTensor(dims, word_scores)).set_lod(lod);
}

}  // namespace

SCULL_REGISTER_KERNEL(beam_search, CPU, ALL_LAYOUT, BeamSearch, float);
SCULL_REGISTER_KERNEL(beam_search_decode, CPU, ALL_LAYOUT, BeamSearchDecode, AnyType);

}  // namespace scull
