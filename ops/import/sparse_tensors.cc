#include <absl/strings/str_join.h>

#include "framework/program/verifier.h"
#include "ops/import/lowerings.h"

namespace scull {
namespace {

// Paddle 3 marks these ops with a suffix, and Paddle 2 with a prefix that two dense ops share.
bool IsOfSparseTensors(const std::string& type) {
  if (type.starts_with("pd_op.")) return type.ends_with("_sp") || type.ends_with("_sp_");
  return type.starts_with("sparse_") && type != "sparse_attention" && type != "sparse_momentum";
}

}  // namespace

void RefuseSparseTensors(const Program& program) {
  std::vector<std::string> ops = MissingOps(program);
  std::erase_if(ops, [](const std::string& type) { return !IsOfSparseTensors(type); });
  if (ops.empty()) return;
  Fail(StatusCode::kUnimplemented, "Scull has no sparse tensors, and the program uses them in ",
       absl::StrJoin(ops, ", "), ". Export it with dense tensors in place of paddle.sparse's");
}

}  // namespace scull
