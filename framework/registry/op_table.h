#pragma once

// The inside of the registry, for the executor, the passes and the tools.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "framework/core/function_ref.h"
#include "framework/registry/kernel.h"
#include "framework/registry/op_registry.h"
#include "framework/registry/op_traits.h"

namespace scull {

using detail::KernelEntry;

struct OpInfo {
  OpSchema schema;
  detail::OperatorFactory factory;
  SourceLocation at;
  OpTraits traits = {};
};

SCULL_API bool RegisterOp(OpInfo info);
// For an op that has been registered, and not used yet.
SCULL_API bool SetTraits(const std::string& type, OpTraits traits, SourceLocation at);

// Any later use of the op throws this.
void NoteRegistrationError(const std::string& type, const std::string& error);

// Throws if the op is unknown or wrongly registered. The result lives as long as the process.
SCULL_API const OpInfo& GetOpInfo(std::string_view type);

SCULL_API std::vector<KernelEntry> KernelsOf(std::string_view type);

// The kernel that fits the key best. A layout of ALL_LAYOUT on either side fits any other.
SCULL_API std::optional<KernelEntry> FindKernel(std::string_view type, const KernelKey& key);
[[noreturn]] void FailForLackOfKernel(std::string_view type, const KernelKey& key);

SCULL_API bool HasKernelOn(std::string_view type, const Place& place);
bool HasReplacedKernel(std::string_view type);
SCULL_API std::vector<DataType> DataTypesOf(const KernelEntry& kernel);

// The mistakes made in registering any op, one message each.
SCULL_API std::vector<std::string> RegistrationErrors();

// Returns the mistakes that `registers` makes, and if there are any, undoes all that it registered.
std::vector<std::string> RegisterAllOrNothing(FunctionRef<void()> registers);

}  // namespace scull
