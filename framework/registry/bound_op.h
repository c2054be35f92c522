#pragma once

#include <absl/container/inlined_vector.h>

#include <memory>
#include <optional>
#include <vector>

#include "framework/registry/op_host.h"
#include "framework/registry/op_table.h"
#include "framework/registry/tensor_attr.h"

namespace scull {

// The one call path: an op whose names have been looked up. Running it is Refresh, then Compute.
// While the inputs keep their shapes, the two do no lookup and no allocation. bound_op.cc has that
// path, and bound_op_plan.cc has what happens when something changes.
class BoundOp {
 public:
  BoundOp(const OperatorBase& op, const Scope& scope, OpHost& host);
  BoundOp(const BoundOp&) = delete;
  BoundOp& operator=(const BoundOp&) = delete;
  ~BoundOp();

  // Sizes the outputs. If anything has changed, infers shapes, picks the kernel and prepares it.
  void Refresh();
  void Compute();

  // Ask the cache for what a run will touch. Each follows pointers that the one before fetched.
  void PrefetchSelf() const {
    Prefetch(this, reinterpret_cast<uintptr_t>(&context_) - reinterpret_cast<uintptr_t>(this));
  }
  void PrefetchKernelAndVariable() const {
    Prefetch(kernel_.get(), kTypicalKernelBytes);
    if (!planned_.empty()) Prefetch(planned_.back().variable, sizeof(Variable));
  }
  void PrefetchOutput() const {
    if (planned_.empty() || !planned_.back().variable->IsType<DenseTensor>()) return;
    Prefetch(&planned_.back().variable->Get<DenseTensor>(), sizeof(DenseTensor));
  }

  // Only runs the shape rule.
  void InferShapes();

  const OperatorBase& op() const { return op_; }
  const OpSchema& schema() const { return schema_; }
  const ExecutionContext& context() const { return context_; }
  const OpHost& host() const { return host_; }
  std::string DescribeKernel() const;

  // For the plug-in table, which needs more than a context offers.
  static BoundOp& Of(const ExecutionContext& context);
  void SetOutput(Variable* const& argument, const DDim& dims, DataType dtype);

 private:
  friend class ExecutionContext;
  friend class InferShapeContext;

  // An input as the last plan found it, or an output as it left it.
  struct Planned {
    Variable* variable;
    bool is_tensor = false;
    SlotUse use = SlotUse::kElements;
    DataType dtype = DataType::kUndefined;
    Place place = {};
    DDim dims = {};
  };

  // What the kernel sees instead of an input that is on the wrong place, in the wrong layout, or
  // about to be overwritten because it is also an output.
  struct StandIn {
    size_t argument;
    bool is_constant;
    std::unique_ptr<Variable> variable = std::make_unique<Variable>();
  };

  static constexpr size_t kTypicalKernelBytes = 64;

  static void Prefetch(const void* start, size_t bytes) {
    constexpr size_t kLine = 64;
    for (size_t offset = 0; offset < bytes + kLine; offset += kLine) {
      SCULL_PREFETCH(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(start) + offset));
    }
  }

  VariableList Arguments(size_t slot) const {
    return {arguments_.data() + slot_starts_[slot], arguments_.data() + slot_starts_[slot + 1]};
  }
  std::span<Planned> inputs() { return {planned_.data(), input_count_}; }
  std::span<Planned> outputs() { return std::span(planned_).subspan(input_count_); }
  const std::string& InputName(size_t argument) const;
  Place PlaceFor(const Planned& input) const;

  void BindSlots();
  void BindAttrs();
  bool ReadTensorAttrs();
  bool InputsAreAsPlanned();
  void SnapshotStandIns();
  void ConvertStandIns();
  void ComputeWithCare();

  void Plan();
  void NoteInputs();
  void AddStandIn(size_t argument);
  void RunShapeRule();
  void InheritLoD();
  void ChooseKernel();
  bool IsSmallHostWork();
  void CheckOutputsAgainstRule();

  // What every run touches comes first.
  bool plan_holds_ = false;
  bool just_planned_ = false;
  bool is_plain_call_ = false;  // nothing to do but call the kernel
  bool has_stand_ins_ = false;
  bool has_tensor_attrs_ = false;
  bool pure_ = false;
  uint32_t input_count_ = 0;
  std::unique_ptr<OpKernelBase> kernel_;
  absl::InlinedVector<Variable*, 3> arguments_;  // inputs, then outputs, as the kernel sees them
  absl::InlinedVector<Planned, 2> planned_;      // the same, as the scope has them

  InferShapeContext context_{*this};
  const OperatorBase& op_;
  const OpSchema& schema_;
  const Scope& scope_;
  OpHost& host_;
  DeviceContext* device_;
  absl::InlinedVector<uint32_t, 4> slot_starts_;
  absl::InlinedVector<const Attribute*, 3> attrs_;
  std::vector<TensorAttr> tensor_attrs_;
  std::vector<StandIn> stand_ins_;
  std::vector<std::unique_ptr<Variable>> spare_outputs_;  // for optional ones that nobody wants
  KernelKey wanted_;
  std::optional<KernelKey> chosen_for_;
  DeviceContext* chosen_device_ = nullptr;
  const char* kernel_name_ = "";
  std::optional<DataLayout> foreign_layout_;  // the kernel's, if it is not the program's
  bool is_turned_ = false;
  bool rule_set_lod_ = false;
  bool has_nothing_to_compute_ = false;
};

// The dtype that picks a kernel unless the op says otherwise.
DataType DefaultKernelType(const OpSchema& schema, const ExecutionContext& context);

}  // namespace scull
