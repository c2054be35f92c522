#pragma once

// The cases that tests/paddle/check_ops.py writes, one JSON object a line.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "framework/program/program.h"

namespace scull::testing {

struct OpCase {
  // The model, in which a lone op is given feeds and fetches. With `as_weights`, its inputs after
  // the first are weights instead, unless they hold sequences.
  Model ToModel(bool as_weights = false) const;
  // The inputs that the model is fed.
  NamedTensors Feeds(const Model& model) const;
  // The types of its ops, once imported.
  std::set<std::string> OpTypes() const;

  std::string name;                // family/file/function/op
  std::string where;               // file:line
  std::string op;                  // one OpDesc as protobuf text, or else
  std::string program;             // a whole export, as protobuf text or PIR
  std::vector<std::string> fetch;  // the variables of `op` that `outputs` holds
  std::vector<std::pair<std::string, DenseTensor>> inputs;
  NamedTensors weights;
  std::vector<DenseTensor> outputs;
  std::string reference;             // that gave the outputs: "paddle" or "formula"
  std::optional<std::string> error;  // part of the message, if the case must be refused
};

// In a pattern, * stands for any text.
bool FitsPattern(std::string_view name, std::string_view pattern);

// The cases beneath a folder that match one of the space-separated patterns, if there are any.
std::vector<OpCase> ReadOpCases(const std::string& folder, const std::string& patterns = "");

// Whether the two have the same dtype, shape, LoD and bits.
bool Identical(const DenseTensor& a, const DenseTensor& b);

// How `got` differs in dtype, shape, LoD or, beyond its dtype's tolerance, value. Empty if not.
// The tolerance is for short sums. The rounding of one that is `longer` times as long grows with
// the square root of that.
std::string Difference(const DenseTensor& got, const DenseTensor& want, double longer = 1);

}  // namespace scull::testing
