#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "framework/core/file_permissions.h"
#include "framework/core/scope.h"
#include "framework/registry/execution_context.h"
#include "framework/registry/kernel_key.h"
#include "framework/registry/op_desc.h"

namespace scull {

// One use of an op, ready to run against a scope. Derive from it and override RunImpl to work on
// the scope directly; derive from OperatorWithKernel to have a kernel chosen by dtype and place.
class SCULL_API OperatorBase {
 public:
  OperatorBase(const std::string& type, const VariableNameMap& inputs,
               const VariableNameMap& outputs, const AttributeMap& attrs);
  virtual ~OperatorBase();

  // Returns when the place has finished. Outputs that the scope lacks are made in it.
  void Run(Scope& scope, const Place& place) const;
  void Run(const Scope& scope, const Place& place) const;

  const OpDesc& desc() const { return desc_; }
  const std::string& Type() const { return desc_.type; }
  const VariableNameMap& Inputs() const { return desc_.inputs; }
  const VariableNameMap& Outputs() const { return desc_.outputs; }
  const AttributeMap& Attrs() const { return desc_.attrs; }
  const std::vector<std::string>& Inputs(std::string_view slot) const { return desc_.Inputs(slot); }
  const std::vector<std::string>& Outputs(std::string_view slot) const {
    return desc_.Outputs(slot);
  }
  const std::string& Input(std::string_view slot) const { return desc_.Input(slot); }
  const std::string& Output(std::string_view slot) const { return desc_.Output(slot); }
  bool HasAttr(std::string_view name) const { return desc_.attrs.contains(name); }
  template <typename T>
  T Attr(std::string_view name) const {
    return desc_.Attr<T>(name);
  }

  // What Run may touch. An op made from a serialized OpDesc starts with no access.
  FilePermissions& file_permissions() { return file_permissions_; }
  const FilePermissions& file_permissions() const { return file_permissions_; }

 private:
  friend class RunImplKernel;

  virtual void RunImpl(const Scope& scope, const Place& place) const = 0;

  OpDesc desc_;
  FilePermissions file_permissions_;
};

class SCULL_API OperatorWithKernel : public OperatorBase {
 public:
  using OperatorBase::OperatorBase;

  virtual void InferShape(InferShapeContext* context) const = 0;

  // By default: the first input's dtype, the place that the op was asked to run on, and the
  // program's layout. Inputs are copied to another place, and 4-d ones turned to another layout.
  virtual KernelKey GetExpectedKernelType(const ExecutionContext& context) const;

  static DataType IndicateVarDataType(const ExecutionContext& context, std::string_view slot) {
    return context.InputTensor(slot).dtype();
  }

 private:
  void RunImpl(const Scope& scope, const Place& place) const final;
};

}  // namespace scull
