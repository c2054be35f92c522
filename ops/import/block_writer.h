#pragma once

#include <string>
#include <utility>

#include "framework/program/program.h"

namespace scull {

// Writes a block again, op by op, for a lowering that turns some ops into several.
class BlockWriter {
 public:
  // The names of new variables start with `prefix`.
  BlockWriter(Program& program, int block, std::string prefix)
      : program_(program), block_(block), prefix_(std::move(prefix)) {}

  // Empties the block, and calls `lower(op)` for each op that it held. Errors name the op.
  template <typename Lower>
  void Rewrite(const Lower& lower) {
    for (OpDesc& op : std::exchange(program_.blocks[block_].ops, {})) {
      const std::string type = op.type;
      try {
        lower(std::move(op));
      } catch (...) {
        RethrowWithContext(StrCat("op '", type, "': "));
      }
    }
  }

  void Emit(OpDesc op) { program_.blocks[block_].ops.push_back(std::move(op)); }

  // Emits an op whose `Out` is a new variable, and returns that.
  std::string Apply(const char* type, VariableNameMap inputs, AttributeMap attrs = {},
                    DataType dtype = DataType::kFloat32);

  // Emits `op` and then the steps, each of which reads the last result as its X. The last writes
  // the variable that `op` had in its `slot`.
  void EmitChain(OpDesc op, const char* slot, std::vector<OpDesc> steps);

  std::string Constant(const FloatList& values);
  std::string NewVariable(DataType dtype = DataType::kFloat32);
  const VarDesc* Find(const std::string& name) const { return program_.FindVar(block_, name); }

 private:
  Program& program_;
  int block_;
  std::string prefix_;
  int64_t variables_ = 0;
};

// The attribute's value, or `absent`.
template <typename T>
T AttrOr(const OpDesc& op, std::string_view name, T absent = {}) {
  return op.attrs.contains(name) ? op.Attr<T>(name) : absent;
}

// The same, and removes the attribute.
template <typename T>
T TakeAttr(OpDesc& op, std::string_view name, T absent = {}) {
  const auto found = op.attrs.find(name);
  return found == op.attrs.end() ? absent : op.attrs.extract(found).mapped().As<T>();
}

}  // namespace scull
