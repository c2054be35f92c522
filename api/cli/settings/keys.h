#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "api/cli/pictures/image.h"

namespace scull::cli {

// The keys of one step in a settings file. It remembers which were asked for, so that the rest can
// be reported. Without `otherwise`, a key must be there.
class Keys {
 public:
  // A list's items, or a single value as one item.
  using Values = std::map<std::string, std::vector<std::string>>;

  explicit Keys(Values values) : values_(std::move(values)) {}

  bool Has(const std::string& key) const { return values_.contains(key); }
  bool Flag(const std::string& key, bool otherwise);
  double Real(const std::string& key, double otherwise);
  std::vector<double> Reals(const std::string& key,
                            const std::optional<std::vector<double>>& otherwise = {});
  int64_t Integer(const std::string& key, std::optional<int64_t> otherwise = {});
  int64_t Length(const std::string& key, std::optional<int64_t> otherwise = {});  // from 1 up
  // One number for a square, or a list that ends with the two sides.
  Size HeightFirst(const std::string& key, std::optional<Size> otherwise = {});
  Size WidthFirst(const std::string& key, std::optional<Size> otherwise = {});
  // One of `choices`, in either case. Without the key it is the first.
  std::string Choice(const std::string& key, const std::vector<std::string>& choices);

  // For keys that do not bear on the pixels.
  void Ignore(const std::vector<std::string>& keys) { asked_.insert(keys.begin(), keys.end()); }
  // For a key of which only this value is applied.
  void Assume(const std::string& key, const std::string& value);

  std::vector<std::string> NotApplied() const;

 private:
  const std::vector<std::string>& Items(const std::string& key);
  const std::string& Single(const std::string& key);

  Values values_;
  std::set<std::string> asked_;
};

}  // namespace scull::cli
