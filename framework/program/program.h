#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "framework/core/file_permissions.h"
#include "framework/core/tensor.h"
#include "framework/registry/schema.h"

namespace scull {

// Numbered as in Paddle's files, where rarer kinds have numbers too.
enum class VarKind {
  kDenseTensor = 7,
  kSelectedRows = 8,
  kFeedList = 9,
  kFetchList = 10,
  kStepScopes = 11,
  kTensorArray = 13,
  kReader = 15,
  kRaw = 17,
  kVocab = 27,
};

// What a program says of a variable. Dtype and dims are hints: real files get them wrong.
struct VarDesc {
  friend bool operator==(const VarDesc&, const VarDesc&) = default;

  VarKind kind = VarKind::kDenseTensor;
  DataType dtype = DataType::kUndefined;
  std::optional<std::vector<int64_t>> dims = {};  // -1 for a size that varies
  int lod_level = 0;
  bool persistable = false;       // it outlives a run: a weight, as a rule
  std::string other_fields = {};  // what else its file said, serialized, to be written back
};

struct Block {
  friend bool operator==(const Block&, const Block&) = default;

  int parent = -1;
  std::map<std::string, VarDesc, std::less<>> vars = {};
  std::vector<OpDesc> ops = {};  // in the order in which they run
  int forward_block = -1;
};

// A graph of ops as plain data, in the legacy op vocabulary whatever format it came from. Block 0
// runs; the others are the bodies of its loops and branches.
struct SCULL_API Program {
  // Looks in the block, then up through its parents.
  const VarDesc* FindVar(int block, std::string_view name) const;

  // The variables that `feed` writes and `fetch` reads, in column order.
  std::vector<std::string> InputNames() const;
  std::vector<std::string> OutputNames() const;

  // Appends the op, and declares the list that it works on.
  void AddFeed(const std::string& variable, int column);
  void AddFetch(const std::string& variable, int column);

  std::vector<Block> blocks = std::vector<Block>(1);
  int64_t version = 0;  // of the Paddle that wrote it: 2'006'002 is 2.6.2
  std::map<std::string, int, std::less<>> op_versions = {};
  Origin origin = Origin::kCode;
  FilePermissions file_permissions = {};
};

// A program with the values of its weights.
struct Model {
  Program program;
  NamedTensors weights = {};
};

}  // namespace scull
