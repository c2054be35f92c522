#pragma once

#include <list>
#include <memory>
#include <string>
#include <vector>

#include "framework/program/program.h"
#include "framework/program/variables.h"
#include "ops/passes/back_end.h"
#include "ops/passes/folding.h"
#include "ops/passes/value_types.h"

namespace scull {

// Which layers are to hold float16; see half_precision.h.
struct HalfChoice {
  bool is_asked_for = false;      // all of them
  NameSet exported_weights = {};  // of those that the program itself has in float16
};

// What the graphs of one model's blocks share.
struct Compilation {
  Compilation(const Model& model, const Place& where, const Limits& limits = {})
      : place(where), back_end(BackEndOf(where)), folder(model.weights, limits), types(model) {}

  const Place place;
  const BackEnd& back_end;
  Folder folder;
  ValueTypes types;
  NameSet exact = {};  // by all blocks together, if there are several; see exact_values.h
  HalfChoice halves = {};
  int64_t names_made = 0;
};

// Block 0 of a lowered program as passes see it: who writes and who reads each value, its type,
// and which values are constants. Edits keep that up to date.
class Graph {
  struct Read;

 public:
  // Change a node only through the graph.
  struct Node : OpDesc {
    // An opaque op has side effects, a user's kernel, or a variable that is updated in place.
    // A pass may read it, and feed it the same values as before, but not fuse, move or drop it.
    bool opaque = false;
    bool removed = false;
    const OpTraits* traits = nullptr;
    std::string why_plain = {};  // from a pass that would have tuned it; any pass may set this
    // Its entries in the graph's lists, so that an edit searches none of them.
    std::list<Node>::iterator position = {};
    std::vector<std::list<Read>::iterator> reads = {};
  };

  // Every weight is a constant unless an op writes it. The host may read `kept` variables, and may
  // change persistable ones that `model.weights` lacks.
  Graph(Model model, const std::vector<std::string>& kept, Compilation& compilation);
  ~Graph();
  Model Finish() &&;

  const Place& place() const { return compilation_.place; }
  const BackEnd& back_end() const { return compilation_.back_end; }
  HalfChoice& halves() const { return compilation_.halves; }
  bool HasKernel(const std::string& type) const;  // in any of the back end's precisions

  // In running order. Nodes stay valid after edits, so check `removed` while going through them.
  std::vector<Node*> Nodes();
  void FreeRemovedNodes();  // between passes

  // Null for a constant, and unless exactly one op that is not opaque writes the value.
  Node* Producer(const std::string& name) const;
  // An op counts once for each time that it reads the value. So do opaque ones, such as `fetch`.
  size_t CountReads(const std::string& name) const;
  // Whether the host or a body looks at the value under this name.
  bool IsObserved(const std::string& name) const;
  // Whether it is observed, or an opaque op reads it: the name has to stay.
  bool IsNamedOutside(const std::string& name) const;
  // Whether it is observed, or any op reads it.
  bool IsNeeded(const std::string& name) const;
  bool IsUpdatedInPlace(const std::string& name) const;
  // Whether another block may need it to be computed exactly as written.
  bool IsExactElsewhere(const std::string& name) const;
  // The reader, if it is not opaque and nothing else needs the value: it may be fused away.
  Node* OnlyReader(const std::string& name) const;
  const DenseTensor* Constant(const std::string& name) const;  // or null
  ValueType TypeOf(const std::string& name) const { return compilation_.types[name]; }
  // What the op's type rules say of each of its outputs.
  void ForEachOutput(const OpDesc& op, FunctionRef<void(const std::string&, ValueType)> use) const {
    compilation_.types.ForEachOutput(op, use);
  }
  // Applies the node's type rules again, now that more may be known of its inputs.
  void InferTypes(const Node& node);

  std::string NewName(const std::string& hint);
  std::string AddConstant(const std::string& hint, DenseTensor value);

  // New ops are checked against their schemas. A constant is freed as soon as an edit takes away
  // its last reader, so add the new reader before removing the old.
  Node* InsertBefore(Node* next, OpDesc op);
  Node* InsertAfter(Node* previous, OpDesc op);
  void Replace(Node* node, OpDesc op);
  void Remove(Node* node);
  // Makes every reader of `from` read `to`. Neither may be updated in place, nor `from` observed.
  void Redirect(const std::string& from, const std::string& to);

  // If the node is not opaque and reads only constants, runs it now on `where`, makes constants of
  // its outputs, and removes it. The Folder may decline.
  bool Fold(Node* node, const Place& where = CPUPlace());

 private:
  struct Read {
    Node* reader;
    std::string* name;  // in one of its input slots
  };
  struct Value;
  struct Values;

  const VarDesc* Declaration(const std::string& name) const;
  Value& ValueOf(const std::string& name) const;
  Node* Insert(std::list<Node>::iterator next, OpDesc op);
  void Link(Node& node);
  void Unlink(Node& node);
  void SetConstant(const std::string& name, DenseTensor value);
  void FreeUnreadConstants(const std::vector<std::string>& names);
  void Classify(Node& node);

  Model model_;
  Compilation& compilation_;
  std::list<Node> nodes_;
  std::unique_ptr<Values> values_;
};

}  // namespace scull
