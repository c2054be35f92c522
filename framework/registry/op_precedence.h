#pragma once

// A user's op takes the place of a built-in op of the same name that the first release lacked, so
// that adding an op breaks no program. These reach the one that a plain name does not.

#include <limits>
#include <string_view>
#include <vector>

#include "framework/core/export.h"

namespace scull {

// In front of a name, each picks one of its two ops, whose schema then has that longer type.
inline constexpr std::string_view kBuiltInOpPrefix = "built_in_op/";
inline constexpr std::string_view kUsersOpPrefix = "users_op/";

struct OpInfo;
// By name. This is quick, since it does not check their kernels as GetOpInfo would.
std::vector<const OpInfo*> BuiltInOps();

// Whether the name means a user's op to this thread.
bool IsUsersOp(std::string_view type);
// Whether a user's op of this name would be "registered twice".
SCULL_API bool IsOpNameTaken(std::string_view type);

// A point in the order in which users register their ops.
enum class OpEpoch : int { kBuiltInFirst = 0, kLatest = std::numeric_limits<int>::max() };
OpEpoch CurrentOpEpoch();

// While one lives, its thread sees built-in ops that users have taken the place of since `epoch`.
// That is how a predictor keeps the ops that it was made with.
class OpsAsOf {
 public:
  explicit OpsAsOf(OpEpoch epoch);
  OpsAsOf(const OpsAsOf&) = delete;
  OpsAsOf& operator=(const OpsAsOf&) = delete;
  ~OpsAsOf();

 private:
  OpEpoch outer_;
};

}  // namespace scull
