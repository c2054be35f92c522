#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "framework/registry/op_table.h"

namespace scull {

// All that has been registered under one name, in any order and from any file or library. That
// makes up to two ops: ours, and a user's that takes its place.
class OpRow {
 public:
  struct Op {
    const OpInfo* info = nullptr;  // never freed; older names share it
    int serial = 0;                // how many ops users had registered, with this one
    std::vector<KernelEntry> kernels;
    std::string error;
  };
  struct Ops {
    Op ours;  // or anyone's, if the name is reserved
    Op users;
  };

  void AddOp(OpInfo* info, int serial);
  void AddKernel(const KernelEntry& kernel, bool is_built_in);
  void SetError(std::string error);
  OpInfo* LatestOfUsers();        // or null
  const OpInfo* BuiltIn() const;  // or null

  const Ops& Resolve(std::string_view name);

 private:
  struct Definition {
    OpInfo* info;
    int serial;
  };

  std::vector<Definition> definitions_;
  std::vector<KernelEntry> built_in_kernels_;
  std::vector<KernelEntry> users_kernels_;
  std::string error_;
  std::optional<Ops> resolved_;
};

// Whether a user's op of this name is "registered twice" if we have one.
bool IsReservedOpName(std::string_view name);

// Whether the kernel was compiled from Scull's own source. Call it with no lock held.
bool IsBuiltInKernel(const KernelEntry& kernel);

std::string LayoutSuffix(DataLayout layout);
std::string DescribeKernel(const KernelEntry& kernel);

}  // namespace scull
