#pragma once

#include <memory>

#include "framework/program/program.h"
#include "framework/registry/op_traits.h"

namespace scull {

// What is certain about the values of a whole program. It comes from the inputs' declarations, the
// weights and the ops' rules. Other declarations play no part, since real files get them wrong.
class ValueTypes {
 public:
  explicit ValueTypes(const Model& model);
  ~ValueTypes();

  ValueType operator[](const std::string& name) const;

  // Adds to what is known of a value that has one writer, as passes make new ones and fix old ones.
  void Learn(const std::string& name, ValueType type);
  // Applies the op's rules to each of its outputs.
  void ForEachOutput(const OpDesc& op, FunctionRef<void(const std::string&, ValueType)> use) const;

 private:
  struct Table;

  bool Sweep(const Program& program, int block, std::vector<bool>& visited);

  std::unique_ptr<Table> types_;
};

}  // namespace scull
