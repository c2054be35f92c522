// What the kernels in this folder share. They run the private ops of ops/fused/: each cuts its job
// into tasks, and leaves the arithmetic to the routines in simd/.
#pragma once

#include "framework/core/cpu_context.h"
#include "framework/os/instructions.h"
#include "framework/registry/kernel_function.h"
#include "kernels/cpu/simd/conv.h"
#include "kernels/cpu/simd/elementwise.h"
#include "ops/fused/epilogue.h"

#define SCULL_TUNED_KERNEL(op, function) SCULL_REGISTER_KERNEL(op, CPU, ALL_LAYOUT, function, float)

namespace scull::tuned {

using fused::DataOrNull;

// Rough costs, by which the context decides what is worth a second thread.
inline constexpr double kNanosPerFlop = 1.0 / 64;
inline constexpr double kNanosPerElement = 0.2;

// Floats from the arena, which go back when this ends.
class Temporary {
 public:
  Temporary(const CPUContext& ctx, const DDim& dims)
      : tensor_(DataType::kFloat32, dims),
        data_(tensor_.numel() > 0 ? ctx.Alloc<float>(&tensor_) : nullptr) {}
  float* data() const { return data_; }
  const DDim& dims() const { return tensor_.dims(); }

 private:
  DenseTensor tensor_;
  float* data_;
};

// The Spec of an op that has the attribute `may_overwrite`.
template <typename Spec>
class InPlace : public Spec {
 public:
  explicit InPlace(const ExecutionContext& context) : Spec(context) {
    const DDim& dims = context.Output<DenseTensor>("Out")->dims();
    for (const std::string& slot : context.GetAttr("may_overwrite").strings()) {
      if (context.GetInputDim(slot) == dims) spare_ = context.InputVars(slot)[0];
    }
  }

  // Gives the output the memory of a spare input of the same shape, or else new memory.
  float* Alloc(const CPUContext& ctx, DenseTensor* out) const {
    if (!spare_) return ctx.Alloc<float>(out);
    out->ShareBufferWith(spare_->Get<DenseTensor>());
    return out->data<float>();
  }

 private:
  const Variable* spare_ = nullptr;
};

// Calls `body(begin, end, scratch)` on ranges that cover the tasks.
template <typename Body>
void RunTasks(const CPUContext& ctx, const simd::Tasks& tasks, const Body& body) {
  const int64_t each = simd::RoundUp(tasks.scratch, simd::kMaxLanes);
  const Temporary scratch(ctx, {ctx.threads(), each});
  ctx.ParallelFor(tasks.count, static_cast<double>(tasks.cost) * kNanosPerFlop,
                  [&](int64_t begin, int64_t end, int worker) {
                    const FlushingSubnormals flushing;
                    body(begin, end, scratch.data() + worker * each);
                  });
}

void RunConv(const CPUContext& ctx, const simd::ConvMethod& method, const simd::Conv& conv);

// The elements of a packed weight, which must be `size` floats.
const float* PackedData(const DenseTensor& packed, int64_t size);

struct Shaped {
  const float* data;
  const DDim& dims;
};

inline Shaped ShapedOf(const DenseTensor& tensor) { return {tensor.data<float>(), tensor.dims()}; }

// out = activation(a op b), where `dims` is the shape to which both broadcast.
void Broadcast(const CPUContext& ctx, simd::BinaryOp op, Shaped a, Shaped b,
               const simd::Activation& activation, float* out, const DDim& dims);

// Fills `out` by way of `compute(target, epilogue)`, which writes a tensor of shape `result`. A
// residual of another shape cannot be part of that epilogue, and is added afterwards.
void WithEpilogue(const CPUContext& ctx, const DDim& result, fused::EpilogueInputs inputs,
                  const simd::Activation& activation, DenseTensor* out,
                  FunctionRef<void(float*, const simd::Epilogue&)> compute);

}  // namespace scull::tuned
