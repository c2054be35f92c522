#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "framework/program/program.h"

namespace scull {

class ProgramBuilder;

// A variable of a program under construction. It is valid while its builder lives.
class SCULL_API Value {
 public:
  const std::string& name() const { return name_; }
  const VarDesc& desc() const;  // its dtype and shape, as far as they are known
  ProgramBuilder& builder() const { return *builder_; }

 private:
  friend class ProgramBuilder;
  Value(ProgramBuilder* builder, std::string name) : builder_(builder), name_(std::move(name)) {}

  ProgramBuilder* builder_;
  std::string name_;
};

// Builds a program op by op. Each op is checked as it is added, against its schema and its shape
// rule; one that is refused throws and leaves the program as it was.
class SCULL_API ProgramBuilder {
 public:
  struct Slot {
    Slot(std::string name, const Value& value) : name(std::move(name)), values{value} {}
    Slot(std::string name, std::vector<Value> values)
        : name(std::move(name)), values(std::move(values)) {}
    Slot(std::string name, std::initializer_list<Value> values)
        : name(std::move(name)), values(values) {}

    std::string name;
    std::vector<Value> values;
  };

  ProgramBuilder();
  ProgramBuilder(const ProgramBuilder&) = delete;
  ProgramBuilder& operator=(const ProgramBuilder&) = delete;
  ~ProgramBuilder();

  // Give -1 for a size that varies.
  Value Input(const std::string& name, DataType dtype, const DDim& dims);
  Value Parameter(const std::string& name, DenseTensor value);
  void Output(const Value& value);

  // Adds an op and returns its first output.
  Value Op(const std::string& type, const std::vector<Slot>& inputs,
           const AttributeMap& attrs = {});

  // Adds an op and returns all of its outputs by slot. `counts` says how many variables a slot
  // gets if that is not one.
  std::map<std::string, std::vector<Value>> OpWithOutputs(
      const std::string& type, const std::vector<Slot>& inputs, const AttributeMap& attrs = {},
      const std::map<std::string, int>& counts = {});

  const Model& Build() const { return model_; }

 private:
  friend class Value;
  class ShapeProbe;

  const std::string& NameOf(const Value& value) const;
  Value Declare(const std::string& name, VarDesc desc);

  Model model_;
  std::unique_ptr<ShapeProbe> probe_;
  int input_count_ = 0;
  int output_count_ = 0;
};

}  // namespace scull
