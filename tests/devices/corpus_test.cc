// Published models on a device, against the reference outputs beside them. SCULL_MODEL_FILTER is a
// pattern of model names.

#include <fnmatch.h>
#include <simdjson.h>

#include <set>

#include "framework/formats/npy.h"
#include "tests/devices/device_testing.h"

namespace scull::testing {
namespace {

namespace fs = std::filesystem;
using Row = std::span<const double>;

constexpr double kHalfShare = 3e-2;  // of the largest value, by which one in float16 may be off

double Largest(Row values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

bool AllPairs(Row got, Row want, const auto& agree) { return std::ranges::equal(got, want, agree); }

// Detections of nearly equal score may come in either order.
bool RowsArePaired(Row got, Row want, size_t width) {
  std::vector<double> allowed(width, 1e-4);
  for (size_t i = 0; i < want.size(); ++i) {
    allowed[i % width] = std::max(allowed[i % width], 1e-4 + 3e-4 * std::abs(want[i]));
  }
  std::set<size_t> ours, theirs;
  for (size_t a = 0; a < got.size(); a += width) {
    for (size_t b = 0; b < want.size(); b += width) {
      size_t i = 0;
      while (i < width && std::abs(got[a + i] - want[b + i]) <= allowed[i]) ++i;
      if (i < width) continue;
      ours.insert(a);
      theirs.insert(b);
    }
  }
  return ours.size() * width == got.size() && theirs.size() == ours.size();
}

// In quantised models one rounding moves single values a long way, but not regions or winners.
bool MasksOverlap(Row got, Row want) {
  double both = 0, either = 0;
  for (size_t i = 0; i < got.size(); ++i) {
    both += got[i] > 0.3 && want[i] > 0.3;
    either += got[i] > 0.3 || want[i] > 0.3;
  }
  return both >= 0.9 * either;
}

bool WinnersAgree(Row got, Row want, size_t width) {
  double drift = 0;
  for (size_t first = 0; first < got.size(); first += width) {
    const Row ours = got.subspan(first, width), theirs = want.subspan(first, width);
    const auto winner = std::ranges::max_element(theirs) - theirs.begin();
    if (theirs[winner] > 0.7 && ours[winner] < Largest(ours)) return false;
    double furthest = 0;
    for (size_t i = 0; i < width; ++i) furthest = std::max(furthest, std::abs(ours[i] - theirs[i]));
    drift += furthest;
  }
  return drift <= 0.05 * static_cast<double>(got.size()) / width;
}

// The rules of tests/paddle/model_cases.py, for machines that have no Python.
bool Agree(const DenseTensor& got_tensor, const DenseTensor& want_tensor, std::string_view rule) {
  if (!std::isfinite(Distance(got_tensor, want_tensor))) return false;
  const std::vector<double> got = Values(got_tensor), want = Values(want_tensor);
  if (rule == "exact") return got == want;
  if (rule == "mask") return MasksOverlap(got, want);
  if (rule == "rows") return RowsArePaired(got, want, want_tensor.dims().at(-1));
  if (rule == "labels") return WinnersAgree(got, want, want_tensor.dims().at(-1));
  if (rule == "probabilities") {
    return AllPairs(got, want, [](double a, double b) {
      return std::abs(std::log(std::max(a, 1e-20) / std::max(b, 1e-20))) <= 5e-3;
    });
  }
  REQUIRE(rule == "close");
  const double floor = 3e-4 * Largest(want);
  return AllPairs(
      got, want, [&](double a, double b) { return std::abs(a - b) <= floor + 1e-3 * std::abs(b); });
}

// Rows are a label, a score and a box. Those with a low score come and go at the threshold.
bool ClearRowsArePaired(Row got, Row want, size_t width) {
  constexpr double kClearScore = 0.3;
  std::vector<double> allowed(width);
  for (size_t i = 0; i < want.size(); ++i) {
    allowed[i % width] = std::max(allowed[i % width], kHalfShare * std::abs(want[i]));
  }
  const auto has_partners = [&](Row rows, Row others) {
    for (size_t a = 0; a < rows.size(); a += width) {
      bool is_paired = rows[a + 1] < kClearScore;
      for (size_t b = 0, i = 0; b < others.size() && !is_paired; b += width, i = 0) {
        while (i < width && std::abs(rows[a + i] - others[b + i]) <= allowed[i]) ++i;
        is_paired = i == width;
      }
      if (!is_paired) return false;
    }
    return true;
  };
  return has_partners(got, want) && has_partners(want, got);
}

// The rules for float16. A text detector ends in a steep step, which a few pixels may cross. The
// only exact output beside detections is their number.
bool AgreeInHalf(const DenseTensor& got_tensor, const DenseTensor& want_tensor,
                 std::string_view rule, bool has_detections) {
  const std::vector<double> got = Values(got_tensor), want = Values(want_tensor);
  if (rule == "rows") return ClearRowsArePaired(got, want, want_tensor.dims().at(-1));
  const bool is_count = rule == "exact" && has_detections;
  if (rule != "close" && rule != "probabilities" && !is_count)
    return Agree(got_tensor, want_tensor, rule);
  if (!std::isfinite(Distance(got_tensor, want_tensor))) return false;
  const double allowed = kHalfShare * Largest(want);
  size_t strays = 0;
  for (size_t i = 0; i < want.size(); ++i) strays += std::abs(got[i] - want[i]) > allowed;
  return strays <= want.size() / 200;
}

void RunCase(Predictor& predictor, const fs::path& folder, bool in_half) {
  simdjson::dom::parser parser;
  const simdjson::dom::element spec = parser.load((folder / "case.json").string());
  int column = 0;
  for (const std::string_view name : spec["inputs"].get_array()) {
    DenseTensor& input = predictor.Input(name) =
        ReadNpy(folder / StrCat("input_", column++, ".npy"));
    if (simdjson::dom::array listed; spec["lod"][name].get(listed) == simdjson::SUCCESS) {
      LoD lod(1);
      for (const uint64_t offset : listed) lod[0].push_back(offset);
      input.set_lod(lod);
    }
  }
  const std::vector<DenseTensor>& outputs = predictor.Run();
  column = 0;
  bool has_detections = false;
  for (const std::string_view rule : spec["compare"].get_array()) has_detections |= rule == "rows";
  for (const std::string_view rule : spec["compare"].get_array()) {
    INFO(folder << ", output " << column << ", by the rule " << rule);
    if (rule != "ignore") {
      const DenseTensor &got = outputs.at(column),
                        want = ReadNpy(folder / StrCat("output_", column, ".npy"));
      CHECK((in_half ? AgreeInHalf(got, want, rule, has_detections) : Agree(got, want, rule)));
    }
    ++column;
  }
}

void RunModel(const fs::path& model, const Place& place, bool in_half) {
  Predictor predictor(model.string(), {.place = place},
                      in_half ? kInHalf : Predictor::DeviceSettings());
  for (int i = 0; fs::exists(model / StrCat("case", i)); ++i) {
    RunCase(predictor, model / StrCat("case", i), in_half);
  }
}

TEST_CASE("published models give their reference outputs") {
  const Place place = Device();
  const bool in_half = GENERATE(false, true);
  const char* pattern = std::getenv("SCULL_MODEL_FILTER");
  int count = 0;
  for (const auto& model : std::set<fs::path>(fs::directory_iterator(Corpus() / "models"), {})) {
    if (pattern && fnmatch(pattern, model.filename().c_str(), 0) != 0) continue;
    INFO(model);
    REQUIRE(fs::exists(model / "case0"));
    CHECK_NOTHROW(RunModel(model, place, in_half));
    ++count;
  }
  std::printf("%d models on %s in %s\n", count, ToString(place).c_str(),
              in_half ? "float16" : "float32");
  CHECK(count > 0);
}

}  // namespace
}  // namespace scull::testing
