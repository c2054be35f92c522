#pragma once

// The syntax of Paddle 3's `inference.json`, as plain data. ops/import/pir.h gives it meaning.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "framework/program/program.h"

namespace scull {

// The id of an optional operand that was left out.
inline constexpr int64_t kNoPirValue = 0;

// An op's result or a block's argument.
struct PirValue {
  int64_t id = kNoPirValue;
  bool is_list = false;
  std::vector<VarDesc> members;  // one, unless it is a list
};

struct PirBlock;

struct PirOp {
  std::string name;  // with its dialect spelled out: "builtin.combine", "pd_op.relu", "cf.yield"
  std::vector<int64_t> operands;
  std::vector<PirValue> results;
  AttributeMap attrs;             // a dtype is its legacy number
  std::vector<PirBlock> regions;  // the one block of each
};

struct PirBlock {
  std::vector<PirValue> arguments;
  std::vector<PirOp> ops;
};

// Returns the program's block. A parameter's short form becomes an ordinary `builtin.parameter`.
PirBlock ParsePirJson(std::string_view json);

}  // namespace scull
