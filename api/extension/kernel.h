#pragma once

#include "api/extension/call.h"
#include "framework/core/cpu_context.h"
#include "framework/registry/kernel.h"
#include "framework/registry/op_host.h"
#include "framework/registry/value_type.h"

namespace scull::plugins {

// What a plug-in gave to add_kernel.
struct KernelFunctions {
  std::string place;
  Callback compute;
  Callback prepare;
  void (*destroy)(void* state) = nullptr;
};

// Both arguments must live as long as the process.
detail::KernelEntry EntryFor(const KernelFunctions& functions, DataType dtype, SourceLocation at);

// It lasts from one run of a node to the next, so that a call looks nothing up.
class KernelCall final : public Call {
 public:
  KernelCall(const ExecutionContext& context, const KernelFunctions& functions);
  ~KernelCall() override;

  void Prepare();
  void Compute();

  const Handle* AllocateOutput(int slot, int index, int32_t dtype, const DDim& dims);
  void SetOutput(int slot, int index, const DenseTensor& tensor);

  void** state() { return &state_; }
  bool IsConstant(int slot) const;
  Handle::Reference Allocate(const char* place, int32_t dtype, const DDim& dims) const;
  Handle::Reference Copy(const char* place, const DenseTensor& tensor) const;
  void ParallelFor(int64_t count, double cost, scull_loop_body body, void* data);

  const ExecutionContext& context() const { return context_; }
  const CPUContext& cpu() const { return cpu_; }
  // A kernel may use its own device and the CPU.
  const DeviceContext& DeviceOf(const char* place) const;

 private:
  // An input that the kernel may write to.
  struct Written {
    int slot;
    int index;
    Variable* afterwards = nullptr;  // where later ops look for it, if any do
    int in_place_output = -1;        // a slot
  };
  struct Source {
    bool is_written = false;
    bool is_also_only_read = false;  // through another slot
    int first_slot = 0;              // where the same variable is first written
    int first_index = 0;
  };

  void FindWrittenInputs();
  Handle::Reference MakeInput(int slot, int index) override;
  void RunAndTakeBack(const Callback& callback);
  void FinishOutputs();

  const ExecutionContext& context_;
  const KernelFunctions& functions_;
  const DeviceContext& device_;
  const CPUContext& cpu_;
  const OpHost& host_;
  absl::InlinedVector<Source, 2> sources_;
  std::vector<Written> written_;
  absl::InlinedVector<ValueType, 2> promised_;
  absl::InlinedVector<char, 8> is_set_;
  std::vector<Handle::Reference> replaced_;  // earlier allocations of outputs, still lent
  void* state_ = nullptr;
};

}  // namespace scull::plugins
