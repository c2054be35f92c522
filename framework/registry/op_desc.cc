#include "framework/registry/op_desc.h"

namespace scull {
namespace {

const std::vector<std::string> kNoNames;

const std::vector<std::string>& NamesIn(const VariableNameMap& slots, std::string_view slot) {
  const auto found = slots.find(slot);
  return found == slots.end() ? kNoNames : found->second;
}

const std::string& OnlyNameIn(const VariableNameMap& slots, std::string_view slot) {
  const std::vector<std::string>& names = NamesIn(slots, slot);
  SCULL_ENFORCE_EQ(names.size(), 1, "number of variables in slot '", slot, "'");
  return names.front();
}

std::vector<std::string> AllNamesIn(const VariableNameMap& slots) {
  std::vector<std::string> all;
  for (const auto& [slot, names] : slots) all.insert(all.end(), names.begin(), names.end());
  return all;
}

}  // namespace

const std::vector<std::string>& OpDesc::Inputs(std::string_view slot) const {
  return NamesIn(inputs, slot);
}
const std::vector<std::string>& OpDesc::Outputs(std::string_view slot) const {
  return NamesIn(outputs, slot);
}
const std::string& OpDesc::Input(std::string_view slot) const { return OnlyNameIn(inputs, slot); }
const std::string& OpDesc::Output(std::string_view slot) const { return OnlyNameIn(outputs, slot); }
std::vector<std::string> OpDesc::InputNames() const { return AllNamesIn(inputs); }
std::vector<std::string> OpDesc::OutputNames() const { return AllNamesIn(outputs); }

const Attribute& OpDesc::GetAttr(std::string_view name) const {
  const auto found = attrs.find(name);
  if (found == attrs.end()) Fail(StatusCode::kNotFound, type, " has no attribute '", name, "'");
  return found->second;
}

void OpDesc::RenameAttr(std::string_view from, const std::string& to) {
  if (auto node = attrs.extract(std::string(from))) attrs[to] = std::move(node.mapped());
}

std::vector<int> OpDesc::SubBlocks() const {
  std::vector<int> blocks;
  for (const auto& [name, value] : attrs) {
    if (value.type() != AttrType::kBlock && value.type() != AttrType::kBlocks) continue;
    for (const int block : value.As<IntList>()) blocks.push_back(block);
  }
  return blocks;
}

}  // namespace scull
