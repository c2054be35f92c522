#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <string_view>
#include <vector>

#include "framework/registry/schema.h"

namespace scull {

struct OpInfo;

// The registered ops, by the names that PIR gives them.
class PirSpellings {
 public:
  using Variables = std::vector<std::string>;  // of one operand or result: a list has many

  PirSpellings();

  // Our op for a PIR op, whose name includes its dialect.
  OpDesc Translate(std::string_view name, std::vector<Variables> operands,
                   std::vector<Variables> results, AttributeMap attrs) const;

 private:
  struct Entry {
    const OpSchema* schema;
    const PirSpelling* spelling;
    bool is_users;
  };

  void Add(const std::string& type, bool has_given_way);
  void Add(const OpInfo& op, bool has_given_way);
  Entry Find(std::string_view name) const;

  absl::flat_hash_map<std::string, Entry> by_name_;
};

}  // namespace scull
