#pragma once

#include <map>

#include "framework/core/names.h"
#include "framework/formats/program_proto.h"
#include "ops/passes/graph.h"

namespace scull {

// Runs packing ops at load. A weight that several ops use in the same way is packed once.
class Packer {
 public:
  explicit Packer(Graph& graph) : graph_(graph) {}

  // `pack` reads only constants and has no output yet. Returns the name of its result.
  std::string Pack(Graph::Node* reader, OpDesc pack) {
    const std::string weight = pack.InputNames()[0];
    if (graph_.CountReads(weight) > 1) shared_.insert(weight);
    std::string unshared;
    std::string& name = shared_.contains(weight) ? packed_[SerializeOpDesc(pack)] : unshared;
    if (!name.empty()) return name;
    name = graph_.NewName(weight);
    pack.outputs["Out"] = {name};
    graph_.Fold(graph_.InsertBefore(reader, std::move(pack)), graph_.place());
    return name;
  }

 private:
  Graph& graph_;
  NameSet shared_;                             // weights that have had several readers
  std::map<std::string, std::string> packed_;  // results, by the op that gave them
};

}  // namespace scull
