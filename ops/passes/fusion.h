// A fusion is a pattern, its conditions and its replacement, in one file of fusions/:
//
//   const Pattern kPattern = Op("relu", {Op("elementwise_add", {"x", "y"})});
//
//   bool Rewrite(Match& match) {
//     if (!IsTuned(match.graph, match["x"]) || !IsTuned(match.graph, match["y"])) return false;
//     return match.Replace({"_add_relu", {{"X", {match["x"]}}, {"Y", {match["y"]}}}});
//   }
//
//   SCULL_FUSION(kLate, "_add_relu", kPattern, Rewrite);
#pragma once

#include <vector>

#include "framework/registry/source_location.h"
#include "ops/passes/queries.h"

namespace scull {

// A value, and perhaps how it is computed.
struct Pattern {
  // Any value. Where a name comes twice, it means one value.
  Pattern(const char* value) : name(value) {}

  // Names the op's result, and with it the op.
  Pattern As(const char* result) &&;
  // The op must have this value of the attribute.
  Pattern With(const char* attr, Attribute value) &&;
  // Other ops may read the result too, and the op then stays for them.
  Pattern Shared() &&;

  const char* name;
  std::string_view types = {};
  std::vector<Pattern> operands = {};
  AttributeMap attrs = {};
  bool is_shared = false;
};

// The first output of an op of one of the `types`, which | separates. Its attributes must be fixed,
// and its other outputs unused. The operands are its first inputs, in either order if it is
// commutative.
Pattern Op(std::string_view types, std::vector<Pattern> operands = {});

// One place where a pattern fits.
struct Match {
  const std::string& operator[](std::string_view name) const;
  Graph::Node& Op(std::string_view result) const { return *graph.Producer((*this)[result]); }

  // Adds an op before the root, and returns the name of its first output, which `op` leaves out.
  std::string Insert(OpDesc op);
  // Puts `op` in the root's place, with the root's result as its first output. Returns true.
  bool Replace(OpDesc op);

  Graph& graph;
  Graph::Node* root;  // the outermost op of the pattern
  std::vector<std::pair<std::string_view, std::string>> values = {};
};

struct Fusion {
  enum Stage {
    kEarly,  // on the program's own ops
    kLate,   // once convolutions and linear layers are fused, and images are in the place's layout
  };

  Stage stage;
  const char* needs;  // an op for which the place must have a kernel
  const Pattern* pattern;
  // Returns false, having changed nothing, if a condition fails. Ops left unread are removed.
  bool (*rewrite)(Match&);
  SourceLocation at;  // orders the fusions that fit one op
};

bool RegisterFusion(const Fusion& fusion);

}  // namespace scull

#define SCULL_FUSION(stage, needs, pattern, rewrite) \
  SCULL_AT_START_UP =                                \
      ::scull::RegisterFusion({::scull::Fusion::stage, needs, &(pattern), rewrite, SCULL_HERE})
