#pragma once

// Lists of names, and what to say when a name is not in one.

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "framework/core/export.h"

namespace scull {

using NameSet = std::set<std::string, std::less<>>;

template <typename Named>
std::vector<std::string> NamesOf(const std::vector<Named>& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const Named& item : items) names.push_back(item.name);
  return names;
}

// "'a', 'b'", or "none".
SCULL_API std::string QuotedList(std::span<const std::string> names);

// "; did you mean 'x'?" for the candidate that `name` could be a slip of, or else nothing.
SCULL_API std::string DidYouMean(std::string_view name, std::span<const std::string> candidates);

}  // namespace scull
