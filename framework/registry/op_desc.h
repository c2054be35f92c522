#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "framework/registry/attribute.h"

namespace scull {

using VariableNameMap = std::map<std::string, std::vector<std::string>, std::less<>>;  // by slot
using AttributeMap = std::map<std::string, Attribute, std::less<>>;

// One use of an op, as plain data: its type, the variables in each slot, and its attributes.
struct SCULL_API OpDesc {
  std::string type;
  VariableNameMap inputs;
  VariableNameMap outputs;
  AttributeMap attrs;
  bool is_target = false;

  // The variables of a slot: none if it is unused.
  const std::vector<std::string>& Inputs(std::string_view slot) const;
  const std::vector<std::string>& Outputs(std::string_view slot) const;
  // The only variable of a slot; any other count is an error.
  const std::string& Input(std::string_view slot) const;
  const std::string& Output(std::string_view slot) const;
  // The variables of all slots.
  std::vector<std::string> InputNames() const;
  std::vector<std::string> OutputNames() const;

  const Attribute& GetAttr(std::string_view name) const;
  template <typename T>
  T Attr(std::string_view name) const {
    return GetAttr(name).As<T>();
  }
  void RenameAttr(std::string_view from, const std::string& to);  // if it is there

  // The blocks that its attributes point to.
  std::vector<int> SubBlocks() const;

  friend bool operator==(const OpDesc&, const OpDesc&) = default;
};

}  // namespace scull
