#include "framework/registry/op_registry.h"
#include "ops/import/block_writer.h"
#include "ops/import/lowerings.h"

namespace scull {

void LowerTrainingNoise(Program& program) {
  for (size_t body = 1; body < program.blocks.size(); ++body) {
    for (OpDesc& op : program.blocks[body].ops) {
      if ((op.type != "dropout" && op.type != "rrelu") || AttrOr(op, "is_test", true)) continue;
      op.type.insert(0, "_random_");
      op.inputs.erase("Seed");
      op.RenameAttr("lower", "min");
      op.RenameAttr("upper", "max");
      OpRegistry::Schema(op.type).Check(op, Origin::kFile);
    }
  }
}

}  // namespace scull
