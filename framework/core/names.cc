#include "framework/core/names.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "framework/core/text.h"

namespace scull {
namespace {

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const bool differs = absl::ascii_tolower(letter) != absl::ascii_tolower(b[j]);
      const size_t best = std::min({row[j] + 1, row[j + 1] + 1, diagonal + (differs ? 1 : 0)});
      diagonal = std::exchange(row[j + 1], best);
    }
  }
  return row.back();
}

}  // namespace

std::string QuotedList(std::span<const std::string> names) {
  return names.empty() ? "none" : "'" + absl::StrJoin(names, "', '") + "'";
}

std::string DidYouMean(std::string_view name, std::span<const std::string> candidates) {
  constexpr size_t kLongestTypedName = 200;
  if (name.size() > kLongestTypedName) return {};
  const std::string* nearest = nullptr;
  size_t bound = std::min(name.size() + 1, name.size() / 4 + 2);
  for (const std::string& candidate : candidates) {
    if (const size_t distance = EditDistance(name, candidate); distance < bound) {
      bound = distance;
      nearest = &candidate;
    }
  }
  return nearest ? StrCat("; did you mean '", *nearest, "'?") : std::string();
}

}  // namespace scull
