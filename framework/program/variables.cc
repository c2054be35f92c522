#include "framework/program/variables.h"

#include <algorithm>

namespace scull {
namespace {

NameSet NamesIn(const Program& program, VariableNameMap OpDesc::* slots) {
  NameSet found;
  for (const Block& block : program.blocks) {
    for (const OpDesc& op : block.ops) {
      for (const auto& [slot, names] : op.*slots) found.insert(names.begin(), names.end());
    }
  }
  return found;
}

}  // namespace

NameSet ReadVariables(const Program& program) { return NamesIn(program, &OpDesc::inputs); }
NameSet WrittenVariables(const Program& program) { return NamesIn(program, &OpDesc::outputs); }

std::string UnusedName(const Program& program, std::string stem) {
  const auto declares_it = [&](const Block& block) { return block.vars.contains(stem); };
  while (std::ranges::any_of(program.blocks, declares_it)) stem += '_';
  return stem;
}

}  // namespace scull
