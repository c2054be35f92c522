#include "framework/program/variables.h"

#include <algorithm>

namespace scull {

NameSet WrittenVariables(const Program& program) {
  NameSet written;
  for (const Block& block : program.blocks) {
    for (const OpDesc& op : block.ops) {
      for (std::string& name : op.OutputNames()) written.insert(std::move(name));
    }
  }
  return written;
}

std::string UnusedName(const Program& program, std::string stem) {
  const auto declares_it = [&](const Block& block) { return block.vars.contains(stem); };
  while (std::ranges::any_of(program.blocks, declares_it)) stem += '_';
  return stem;
}

}  // namespace scull
