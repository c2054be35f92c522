#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "framework/registry/execution_context.h"
#include "framework/registry/kernel_key.h"
#include "framework/registry/source_location.h"

namespace scull {

// What the executor calls, however the op was written. Each use of an op has an object of its own.
class OpKernelBase {
 public:
  virtual ~OpKernelBase() = default;

  // Runs before the first Compute, and again whenever shapes or attributes have changed. Keep
  // plans and packed constants in members.
  virtual void Prepare(const ExecutionContext&) {}
  virtual void Compute(const ExecutionContext& context) const = 0;
  // For the profile: which algorithm Prepare chose.
  virtual std::string Describe() const { return {}; }
};

template <typename T>
class OpKernel : public OpKernelBase {
 public:
  using ELEMENT_TYPE = T;
};

// In a list of element types: one kernel serves them all.
struct AnyType {};

namespace detail {

// One parameter of a kernel function, to be held against the op's schema.
struct Parameter {
  enum class Role { kInput, kAttribute, kSpec, kOutput };
  enum class Count { kOne, kOptional, kList };

  Role role;
  Count count = Count::kOne;
  bool is_variable = false;
  AttrType attr_type = AttrType::kUnknown;
};

// The one entry type that all three ways of writing an op become.
struct KernelEntry {
  using Function = void (*)();

  std::string_view place_kind;  // empty for every place
  DataLayout layout = DataLayout::ALL_LAYOUT;
  const char* name = "";
  SourceLocation at = {};
  bool replaces = false;
  DataType dtype = DataType::kUndefined;  // kUndefined for every dtype...
  size_t element_size = 0;                // ...or, if this is set, for those of this size
  std::unique_ptr<OpKernelBase> (*make)(Function) = nullptr;
  Function function = nullptr;                 // for kernel functions only
  std::span<const Parameter> parameters = {};  // likewise
};

SCULL_API bool RegisterKernel(const char* op, const KernelEntry& entry);

template <typename T>
constexpr KernelEntry ForType(KernelEntry entry) {
  static_assert(kIsBits<T> || std::is_same_v<T, AnyType> || kDataTypeOf<T> != DataType::kUndefined,
                "not an element type");
  entry.dtype = kDataTypeOf<T>;
  entry.element_size = kIsBits<T> ? sizeof(T) : 0;
  return entry;
}

template <typename... Kernels>
bool RegisterKernelClasses(const char* op, KernelEntry entry) {
  return (... && (entry.make = [](KernelEntry::Function) -> std::unique_ptr<OpKernelBase> {
            return std::make_unique<Kernels>();
          }, RegisterKernel(op, ForType<typename Kernels::ELEMENT_TYPE>(entry))));
}

}  // namespace detail
}  // namespace scull

#define SCULL_REGISTER_KERNEL_CLASSES(op, kind, ...)                       \
  SCULL_AT_START_UP = ::scull::detail::RegisterKernelClasses<__VA_ARGS__>( \
      #op, {kind, ::scull::DataLayout::ALL_LAYOUT, #op, SCULL_HERE})

// REGISTER_OP_CPU_KERNEL(my_op, MyKernel<float>, MyKernel<double>);
#define REGISTER_OP_CPU_KERNEL(op, ...) SCULL_REGISTER_KERNEL_CLASSES(op, "cpu", __VA_ARGS__)
#define REGISTER_OP_CUDA_KERNEL(op, ...) SCULL_REGISTER_KERNEL_CLASSES(op, "cuda", __VA_ARGS__)
