#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "framework/registry/op_desc.h"

namespace scull {

class ExecutionContext;
class InferShapeContext;

// What a kernel needs of an input, which decides whether it is checked and where it is copied.
enum class SlotUse {
  kElements,        // a tensor on the kernel's place
  kElementsOnHost,  // a tensor on the CPU, wherever the kernel runs
  kShapeOnly,       // a tensor's description
  kVariable,        // the variable as it is: of any kind, on any place, set or not
};

struct SlotSpec {
  std::string name;
  std::string doc = {};
  bool duplicable = false;
  bool dispensable = false;
  SlotUse use = SlotUse::kElements;
};

struct SCULL_API AttrSpec {
  // Throws if the value, which has the declared type, fails a check.
  void RunChecks(const Attribute& value) const;

  std::string name;
  AttrType type;
  std::string doc = {};
  std::optional<Attribute> default_value = {};
  std::vector<std::function<void(const Attribute&)>> checks = {};
  // Input slots that override the value, the strongest first. The attribute's own name is one.
  std::vector<std::string> tensor_slots = {name};
  bool for_rule = false;  // not passed to kernel functions
};

// An output that only training reads. `same_as` names the input that it updates, if any.
struct TrainingOutput {
  std::string name;
  std::string same_as;
};

// How Paddle 3's PIR writes the op. Lists are comma-separated, and null means "as declared".
struct PirSpelling {
  const char* name = nullptr;
  const char* operands = nullptr;     // by position: an input, an attribute, or _ for one to ignore
  const char* results = nullptr;      // by position; results past the end are dropped
  const char* renamed = nullptr;      // attributes, as "pir_name=our_name"
  void (*adjust)(OpDesc&) = nullptr;  // anything else, once the above is applied
};

enum class Origin {
  kCode,  // an undeclared attribute or output is a mistake
  kFile,  // exporters add many of their own, which are kept and ignored
};

// Everything about an op but how to compute it.
struct SCULL_API OpSchema {
  // Brings `op` to the one form that the rest of Scull reads: today's name, no empty slots, every
  // attribute there with its declared type. Throws if it does not fit this schema.
  void Check(OpDesc& op, Origin origin) const;

  // The slot from which `op` takes this attribute's value, or null.
  static const std::string* TensorSlot(const OpDesc& op, const AttrSpec& attr);

  std::string type;
  std::string doc;
  std::vector<std::string> older_types;
  std::vector<SlotSpec> inputs;
  std::vector<SlotSpec> outputs;
  std::vector<AttrSpec> attrs;
  std::vector<TrainingOutput> training_outputs;
  std::vector<PirSpelling> pir;

  void (*upgrade)(OpDesc&) = nullptr;
  void (*shape_rule)(InferShapeContext&) = nullptr;
  double (*flops)(const ExecutionContext&) = nullptr;
  std::string kernel_type_from;   // an input or attribute; by default the first input
  bool pure = false;              // no effect but its outputs, which depend only on its arguments
  bool runs_on_host = false;      // bookkeeping: being on the CPU is no fallback
  bool accepts_anything = false;  // registered without a maker
  bool amends_input = false;      // see OpBuilder::AmendsInput
};

}  // namespace scull
