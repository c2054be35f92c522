#include <algorithm>

#include "framework/program/variables.h"
#include "framework/registry/op_table.h"
#include "ops/import/lowerings.h"

namespace scull {
namespace {

OpDesc Cast(const std::string& from, const std::string& to, DataType dtype) {
  OpDesc cast{"cast", {{"X", {from}}}, {{"Out", {to}}}, {{"out_dtype", dtype}}};
  OpRegistry::Schema(cast.type).Check(cast, Origin::kCode);
  return cast;
}

class Widening {
 public:
  Widening(Program& program, int block) : program_(program), block_(block) {}

  void Run() {
    std::vector<OpDesc>& ops = program_.blocks[block_].ops;
    for (OpDesc& op : std::exchange(ops, {})) {
      std::vector<OpDesc> narrowings;
      if (NeedsIt(op)) {
        ReplaceHalves(op.inputs, [&](const std::string& half, const std::string& wide) {
          ops.push_back(Cast(half, wide, DataType::kFloat32));
        });
        ReplaceHalves(op.outputs, [&](const std::string& half, const std::string& wide) {
          narrowings.push_back(Cast(wide, half, HalfVariable(half)->dtype));
        });
      }
      ops.push_back(std::move(op));
      ops.insert(ops.end(), narrowings.begin(), narrowings.end());
    }
  }

 private:
  const VarDesc* HalfVariable(const std::string& name) const {
    const VarDesc* var = program_.FindVar(block_, name);
    const bool is_half = var && var->kind == VarKind::kDenseTensor &&
                         (var->dtype == DataType::kFloat16 || var->dtype == DataType::kBFloat16);
    return is_half ? var : nullptr;
  }

  bool NeedsIt(const OpDesc& op) const {
    const auto serves = [&](DataType dtype) { return FindKernel(op.type, {dtype, CPUPlace()}); };
    return std::ranges::any_of(op.InputNames(), [&](const std::string& name) {
      const VarDesc* half = HalfVariable(name);
      return half && !serves(half->dtype) && serves(DataType::kFloat32);
    });
  }

  // Gives the op a new float32 variable for each half one, and tells `connect` of the pair.
  template <typename Connect>
  void ReplaceHalves(VariableNameMap& slots, const Connect& connect) {
    for (auto& [slot, names] : slots) {
      for (std::string& name : names) {
        const VarDesc* half = HalfVariable(name);
        if (!half) continue;
        const std::string wide =
            UnusedName(program_, StrCat(name, "@float32.", block_, ".", count_++));
        program_.blocks[block_].vars[wide] = {.dtype = DataType::kFloat32, .dims = half->dims};
        connect(std::exchange(name, wide), wide);
      }
    }
  }

  Program& program_;
  int block_;
  int64_t count_ = 0;
};

}  // namespace

void LowerHalfPrecision(Program& program) {
  for (int block = 0; block < std::ssize(program.blocks); ++block) Widening(program, block).Run();
}

}  // namespace scull
