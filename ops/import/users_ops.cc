#include "ops/import/users_ops.h"

#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>

#include "framework/registry/op_precedence.h"
#include "framework/registry/op_registry.h"

namespace scull {
namespace {

void SetApart(OpDesc& op) try {
  if (op.type.starts_with(kBuiltInOpPrefix) && OpRegistry::Has(op.type)) {
    op.type.erase(0, kBuiltInOpPrefix.size());
  } else if (IsUsersOp(op.type)) {
    const OpSchema& schema = OpRegistry::Schema(op.type);
    if (schema.upgrade)
      schema.Check(op, Origin::kFile);  // while that can still tell the older type
    op.type = StrCat(kUsersOpPrefix, schema.type);
  }
} catch (...) {
  RethrowWithContext(StrCat("op ", op.type, ": "));
}

void Reunite(OpDesc& op) {
  op.type = IsUsersOp(op.type) ? StrCat(kBuiltInOpPrefix, op.type) : OwnOpName(op.type);
}

void ForEachOpOf(Program& program, void (*change)(OpDesc&)) {
  for (Block& block : program.blocks) {
    for (OpDesc& op : block.ops) change(op);
  }
}

}  // namespace

void WithUsersOpsApart(Program& program, FunctionRef<void()> rewrite) {
  if (CurrentOpEpoch() == OpEpoch::kBuiltInFirst) return rewrite();  // users have defined none
  ForEachOpOf(program, SetApart);
  try {
    const OpsAsOf ours(OpEpoch::kBuiltInFirst);
    rewrite();
  } catch (const Error& error) {
    const std::string prefix(kUsersOpPrefix);
    if (!absl::StrContains(error.what(), prefix)) throw;
    throw Error(error.code(), absl::StrReplaceAll(error.what(), {{prefix, ""}}));
  }
  ForEachOpOf(program, Reunite);
}

std::string OwnOpName(const std::string& type) {
  return type.starts_with(kUsersOpPrefix) ? type.substr(kUsersOpPrefix.size()) : type;
}

}  // namespace scull
