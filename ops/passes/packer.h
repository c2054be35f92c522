#pragma once

#include <map>

#include "ops/passes/graph.h"

namespace scull {

// Runs packing ops at load. A weight that several ops use in the same way is packed once.
class Packer {
 public:
  explicit Packer(Graph& graph) : graph_(graph) {}

  // `pack` reads only constants and has no output yet. Returns the name of its result.
  std::string Pack(Graph::Node* reader, OpDesc pack) {
    std::string attrs;
    for (const auto& [attr, value] : pack.attrs) attrs += StrCat(attr, "=", value, " ");
    std::string& name = packed_[{pack.InputNames(), attrs}];
    if (!name.empty()) return name;
    name = graph_.NewName(pack.InputNames()[0]);
    pack.outputs["Out"] = {name};
    graph_.Fold(graph_.InsertBefore(reader, std::move(pack)), graph_.place());
    return name;
  }

 private:
  Graph& graph_;
  // Results, by inputs and attributes.
  std::map<std::pair<std::vector<std::string>, std::string>, std::string> packed_;
};

}  // namespace scull
