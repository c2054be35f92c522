// The op cases have a few dozen elements, which is less than one task and often than one vector.
// This repeats their inputs along an axis until they are large, and runs them on several threads.

#include <cstring>
#include <map>

#include "api/predictor.h"
#include "tests/ops/op_case.h"
#include "tests/testing.h"

namespace scull::testing {
namespace {

// Enough for even the cheapest kernel to share its work.
constexpr int64_t kElements = 33'000;
constexpr int64_t kMostRepeats = 4001;
#ifdef SCULL_SANITIZER  // which makes each case twenty times as slow
constexpr int kCasesOfOneGenerator = 1;
#else
constexpr int kCasesOfOneGenerator = 2;
#endif

using Outputs = std::vector<DenseTensor>;

DenseTensor Repeated(const DenseTensor& tensor, int axis, int64_t times) {
  DDim dims = tensor.dims();
  const size_t run = dims.Product(axis, dims.size()) * SizeOf(tensor.dtype());
  dims[axis] *= times;
  DenseTensor result(tensor.dtype(), dims);
  auto* target = static_cast<char*>(result.mutable_data(CPUPlace(), tensor.dtype()));
  for (size_t at = 0; at < tensor.bytes(); at += run) {
    for (int64_t i = 0; i < times; ++i, target += run) {
      std::memcpy(target, static_cast<const char*>(tensor.raw_data()) + at, run);
    }
  }
  if (axis > 0) result.set_lod(tensor.lod());
  for (LoD lod = tensor.lod(); axis == 0 && !lod.empty(); lod.clear()) {
    for (std::vector<size_t>& offsets : lod) {
      const size_t count = offsets.size() - 1;
      for (size_t i = 1; i <= count * (times - 1); ++i)
        offsets.push_back(offsets[i] + offsets[count]);
    }
    result.set_lod(lod);
  }
  return result;
}

// The first input grows along its first or last axis, and so do the others that match it there.
NamedTensors Enlarged(const OpCase& test, bool at_end, int64_t times) {
  const int64_t size = test.inputs[0].second.dims().at(at_end ? -1 : 0);
  NamedTensors feeds;
  for (const auto& [name, input] : test.inputs) {
    const int axis = at_end ? input.rank() - 1 : 0;
    const bool grows = input.rank() > 0 && input.dims()[axis] == size;
    feeds[name] = grows ? Repeated(input, axis, times) : input;
  }
  return feeds;
}

Outputs RunSeeded(Predictor& predictor, const NamedTensors& feeds) {
  predictor.SetSeed(1);
  return predictor.Run(feeds);
}

// Nothing if the op refuses these sizes.
std::optional<Outputs> TryRun(Predictor& predictor, const NamedTensors& feeds) try {
  return RunSeeded(predictor, feeds);
} catch (const Error& error) {
  if (error.code() == StatusCode::kInternal) throw;
  return {};
}

std::string Mismatch(const DenseTensor& got, const DenseTensor& want, double longer = 1) {
  return Identical(got, want) ? "" : Difference(got, want, longer);
}

class Check {
 public:
  explicit Check(const OpCase& test) : test_(test) {}

  // Returns whether the op takes the larger inputs.
  bool Along(bool at_end, int64_t times) {
    const NamedTensors feeds = Enlarged(test_, at_end, times);
    std::optional<Outputs> want = TryRun(plain_, feeds);
    if (!want) return false;
    const std::optional<Outputs> twice = TryRun(plain_, Enlarged(test_, at_end, 2));
    const std::optional<Outputs> thrice = TryRun(plain_, Enlarged(test_, at_end, 3));
    const bool may_repeat_by_luck = test_.name.starts_with("random/");
    for (size_t i = 0; i < want->size() && twice && thrice && !may_repeat_by_luck; ++i) {
      // Where a result merely repeats too, Paddle's answer serves at any size.
      for (int axis = 0; axis < test_.outputs[i].rank(); ++axis) {
        const auto paddles = [&](int64_t n) { return Repeated(test_.outputs[i], axis, n); };
        if (test_.outputs[i].numel() == 0 || !Mismatch((*twice)[i], paddles(2)).empty() ||
            !Mismatch((*thrice)[i], paddles(3)).empty()) {
          continue;
        }
        const DenseTensor expected = paddles(times);
        if (expected.dims() != (*want)[i].dims()) continue;  // an attribute caps or rounds the size
        CHECK(Mismatch((*want)[i], expected) == "");
        ++against_paddle;
      }
    }
    for (Predictor* predictor : {&plain_on_threads_, &tuned_on_threads_}) {
      INFO("passes: " << (predictor == &tuned_on_threads_));
      const Outputs got = RunSeeded(*predictor, feeds);
      for (size_t i = 0; i < got.size(); ++i) {
        const bool sums_the_repeats = got[i].numel() == test_.outputs[i].numel();
        CHECK(Mismatch(got[i], (*want)[i], sums_the_repeats ? times : 1) == "");
      }
      CHECK(std::ranges::equal(got, RunSeeded(*predictor, feeds), Identical));
    }
    return true;
  }

  static inline int against_paddle = 0;

 private:
  Predictor Open(int threads, bool optimize) const {
    const Limits limits{.max_loop_passes = 10'000, .max_activation_bytes = 1 << 24};
    return Predictor(test_.ToModel(), {.threads = threads, .optimize = optimize, .limits = limits});
  }

  const OpCase& test_;
  Predictor plain_ = Open(1, false);
  Predictor plain_on_threads_ = Open(3, false);
  Predictor tuned_on_threads_ = Open(3, true);
};

TEST_CASE("ops agree at sizes past one vector and one task, on one thread and on several") {
  const char* folder = std::getenv("SCULL_OP_CASES");
  const char* patterns = std::getenv("SCULL_OP_FILTER");
  std::map<std::string, int> done;  // by generator
  int runs = 0;
  for (const OpCase& test :
       ReadOpCases(folder ? folder : "tests/fixtures/ops", patterns ? patterns : "")) {
    if (test.error || test.inputs.empty() || done[test.name] >= kCasesOfOneGenerator) continue;
    const DenseTensor& first = test.inputs[0].second;
    if (first.rank() == 0 || first.numel() == 0) continue;
    const int64_t times = std::min(kElements / first.numel() | 1, kMostRepeats);
    Check check(test);
    int taken = 0;
    for (const bool at_end : {false, true}) {
      INFO(test.name << " at " << test.where << ", " << times << " times, last axis: " << at_end);
      if (!at_end || first.rank() > 1) taken += check.Along(at_end, times);
    }
    done[test.name] += taken > 0;
    runs += taken;
  }
  std::printf("%d enlarged cases; %d of their results held against Paddle's\n", runs,
              Check::against_paddle);
  // A kernel that refused these sizes, or was wrong at the small ones, would only drop out. So the
  // fixtures' counts may not fall.
  const bool is_whole = !folder && !patterns && kCasesOfOneGenerator == 2;
  CHECK(runs >= (is_whole ? 1823 : 1));
  CHECK(Check::against_paddle >= (is_whole ? 1487 : 0));
}

}  // namespace
}  // namespace scull::testing
