#include <algorithm>

#include "ops/import/lowerings.h"

namespace scull {
namespace {

constexpr int64_t kFirstVersionWithScalars = 2'005'000;

bool MayGiveScalar(const OpDesc& op) {
  constexpr std::string_view kOthers[] = {"size",    "is_empty",  "squeeze2", "arg_max",
                                          "arg_min", "logsumexp", "p_norm",   "frobenius_norm",
                                          "dot",     "trace",     "dist",     "matmul_v2"};
  if (op.type == "slice") return op.GetAttr("decrease_axis") != Attribute(IntList());
  return op.type.starts_with("reduce_") || std::ranges::count(kOthers, op.type) > 0;
}

}  // namespace

void LowerOldScalars(Program& program) {
  if (program.version >= kFirstVersionWithScalars) return;
  for (int index = 0; index < std::ssize(program.blocks); ++index) {
    Block& block = program.blocks[index];
    for (OpDesc& op : std::exchange(block.ops, {})) {
      OpDesc& kept = block.ops.emplace_back(std::move(op));
      if (!MayGiveScalar(kept) || kept.Outputs("Out").size() != 1) continue;
      const std::string name = kept.Output("Out");
      const VarDesc* declared = program.FindVar(index, name);
      const std::string scalar = name + "@scalar";
      if (!declared || declared->dims != LongList{1}) continue;
      block.vars.emplace(scalar, VarDesc{.dtype = declared->dtype});
      kept.outputs["Out"] = {scalar};
      // This changes nothing but a 0-d tensor, so a wrong declaration does no harm.
      block.ops.push_back({"flatten_contiguous_range",
                           {{"X", {scalar}}},
                           {{"Out", {name}}},
                           {{"start_axis", 0}, {"stop_axis", 0}}});
    }
  }
}

}  // namespace scull
