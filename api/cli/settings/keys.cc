#include "api/cli/settings/keys.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <cmath>

#include "api/cli/text.h"
#include "framework/core/error.h"
#include "framework/core/names.h"

namespace scull::cli {
namespace {

double RealIn(const std::string& key, const std::string& text) {
  const std::optional<double> real = ParseReal(text);
  SCULL_ENFORCE(real, key, " is '", text, "', not a number");
  return *real;
}

int64_t IntegerIn(const std::string& key, const std::string& text, double least) {
  constexpr int kMost = 1 << 30;
  const double real = RealIn(key, text);
  SCULL_ENFORCE(real == std::floor(real) && real >= least && real <= kMost, key, " is '", text,
                "', not a whole number from ", least, " to ", kMost);
  return static_cast<int64_t>(real);
}

}  // namespace

const std::vector<std::string>& Keys::Items(const std::string& key) {
  SCULL_ENFORCE(Has(key) && !values_.at(key).empty(), key, " is missing");
  asked_.insert(key);
  return values_.at(key);
}

const std::string& Keys::Single(const std::string& key) {
  SCULL_ENFORCE(Items(key).size() == 1, key, " is a list, not one value");
  return Items(key)[0];
}

bool Keys::Flag(const std::string& key, bool otherwise) {
  if (!Has(key)) return otherwise;
  const std::string text = absl::AsciiStrToLower(Single(key));
  bool flag = text == "on";
  SCULL_ENFORCE(flag || text == "off" || absl::SimpleAtob(text, &flag), key, " is '", Single(key),
                "', not true or false");
  return flag;
}

double Keys::Real(const std::string& key, double otherwise) {
  return Has(key) ? RealIn(key, Single(key)) : otherwise;
}

std::vector<double> Keys::Reals(const std::string& key,
                                const std::optional<std::vector<double>>& otherwise) {
  if (!Has(key) && otherwise) return *otherwise;
  std::vector<double> reals;
  for (const std::string& item : Items(key)) reals.push_back(RealIn(key, item));
  return reals;
}

int64_t Keys::Integer(const std::string& key, std::optional<int64_t> otherwise) {
  return !Has(key) && otherwise ? *otherwise : IntegerIn(key, Single(key), -1);
}

int64_t Keys::Length(const std::string& key, std::optional<int64_t> otherwise) {
  return !Has(key) && otherwise ? *otherwise : IntegerIn(key, Single(key), 1);
}

Size Keys::HeightFirst(const std::string& key, std::optional<Size> otherwise) {
  if (!Has(key) && otherwise) return *otherwise;
  const std::vector<std::string>& items = Items(key);
  SCULL_ENFORCE(items.size() <= 3, key, " has ", items.size(), " numbers, too many for a size");
  return {IntegerIn(key, items[items.size() == 3 ? 1 : 0], 1), IntegerIn(key, items.back(), 1)};
}

Size Keys::WidthFirst(const std::string& key, std::optional<Size> otherwise) {
  if (!Has(key) && otherwise) return *otherwise;
  const Size turned = HeightFirst(key);
  return {turned.width, turned.height};
}

std::string Keys::Choice(const std::string& key, const std::vector<std::string>& choices) {
  if (!Has(key)) return choices.front();
  std::string choice = absl::AsciiStrToLower(Single(key));
  SCULL_ENFORCE(std::ranges::count(choices, choice) > 0, key, " is '", Single(key),
                "', not one of ", QuotedList(choices));
  return choice;
}

void Keys::Assume(const std::string& key, const std::string& value) {
  const auto is_it = [&](const std::string& item) {
    return absl::EqualsIgnoreCase(item, value) ||
           (ParseReal(item) && ParseReal(item) == ParseReal(value));
  };
  if (Has(key) && std::ranges::all_of(values_.at(key), is_it)) asked_.insert(key);
}

std::vector<std::string> Keys::NotApplied() const {
  std::vector<std::string> keys;
  for (const auto& [key, items] : values_) {
    if (!asked_.contains(key)) keys.push_back(key);
  }
  return keys;
}

}  // namespace scull::cli
