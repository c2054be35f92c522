#include "ops/import/fused/lowering.h"

#include <algorithm>
#include <map>

#include "framework/program/variables.h"
#include "framework/program/verifier.h"
#include "framework/registry/op_table.h"
#include "ops/import/fused/expansion.h"
#include "ops/import/fused/post_ops.h"

namespace scull {
namespace {

// Filled before main, and never destroyed: other threads may still run while the process exits.
std::map<std::string_view, Expansion::Recipe>& Recipes() {
  static auto* const recipes = new std::map<std::string_view, Expansion::Recipe>;
  return *recipes;
}

bool IsBuiltInOp(std::string_view type) {
  return OpRegistry::Has(type) && GetOpInfo(type).traits.is_built_in;
}

// Before Paddle 3.3, rms_norm was the name of the fused op.
bool IsOldRmsNorm(const OpDesc& op) {
  return op.type == "rms_norm" && op.inputs.contains("norm_weight");
}

bool NeedsLowering(const OpDesc& op) {
  return IsLoweredOp(op.type) || IsOldRmsNorm(op) || (HasPostOps(op) && IsBuiltInOp(op.type));
}

void Expand(BlockWriter& out, OpDesc op, Origin origin, const NameSet& read) {
  const bool is_fused = IsLoweredOp(op.type);
  if (is_fused) OpRegistry::Schema(op.type).Check(op, origin);
  Expansion expansion(out, op, read);
  (is_fused ? Recipes().at(op.type) : ExpandPostOps)(expansion);
}

}  // namespace

bool Expansion::Register(const char* type, Recipe recipe) {
  return Recipes().emplace(type, recipe).second;
}

bool IsLoweredOp(std::string_view type) {
  if (!OpRegistry::Has(type)) return false;
  const OpInfo& info = GetOpInfo(type);
  return info.traits.is_built_in && Recipes().contains(info.schema.type);
}

void LowerFusedOps(Program& program) {
  const auto has_any = [](const Block& block) {
    return std::ranges::any_of(block.ops, NeedsLowering);
  };
  if (std::ranges::none_of(program.blocks, has_any) || !MissingOps(program).empty()) return;
  const NameSet read = ReadVariables(program);
  for (int block = 0; block < std::ssize(program.blocks); ++block) {
    BlockWriter out(program, block, "fused");
    out.Rewrite([&](OpDesc op) {
      if (IsOldRmsNorm(op)) op.type = "fused_rms_norm_quant";
      if (!NeedsLowering(op)) return out.Emit(std::move(op));
      Expand(out, std::move(op), program.origin, read);
    });
  }
}

}  // namespace scull
