#include "framework/registry/op_row.h"

#include <algorithm>
#include <ranges>

#include "framework/os/library.h"
#include "framework/os/path.h"
#include "framework/registry/first_release.h"
#include "framework/registry/signature.h"

namespace scull {
namespace {

bool Clash(const KernelEntry& a, const KernelEntry& b) {
  return a.place_kind == b.place_kind && a.layout == b.layout && a.dtype == b.dtype &&
         a.element_size == b.element_size && a.replaces == b.replaces;
}

void CheckKernels(std::string_view name, OpRow::Op& op) {
  for (auto kernel = op.kernels.begin(); kernel != op.kernels.end() && op.error.empty(); ++kernel) {
    const auto other = std::find_if(op.kernels.begin(), kernel,
                                    [&](const KernelEntry& each) { return Clash(*kernel, each); });
    if (other != kernel) {
      op.error = StrCat("op '", name, "' has two kernels for ", DescribeKernel(*kernel), ": at ",
                        other->at, " and at ", kernel->at,
                        ". SCULL_REPLACE_KERNEL replaces one on purpose");
    } else if (op.info) {
      const std::string mismatch =
          op.info->schema.type == name
              ? SignatureMismatch(op.info->schema, *kernel)
              : StrCat("that is an older name, so register it for '", op.info->schema.type, "'");
      if (mismatch.empty()) continue;
      op.error = StrCat("kernel ", kernel->name, " at ", kernel->at, " does not fit op '", name,
                        "' at ", op.info->at, ": ", mismatch);
    }
  }
}

// A program that gave one of our ops a kernel for another dtype or device keeps it when we add
// ours.
void AddToOurs(std::string_view name, KernelEntry kernel, std::vector<KernelEntry>& kernels) {
  if (kernel.place_kind != CPUPlace().kind() || !FirstReleaseHadCpuKernel(name, kernel.dtype)) {
    const auto gives_way = [&](const KernelEntry& ours) { return Clash(kernel, ours); };
    // Passes may fuse an op in float32, unless its kernel says that it replaces ours.
    if (std::erase_if(kernels, gives_way) > 0 && kernel.dtype == DataType::kFloat32) {
      kernel.replaces = true;
    }
  }
  kernels.push_back(kernel);
}

}  // namespace

void OpRow::AddOp(OpInfo* info, int serial) {
  definitions_.push_back({info, serial});
  resolved_.reset();
}

void OpRow::AddKernel(const KernelEntry& kernel, bool is_built_in) {
  (is_built_in ? built_in_kernels_ : users_kernels_).push_back(kernel);
  resolved_.reset();
}

void OpRow::SetError(std::string error) {
  error_ = std::move(error);
  resolved_.reset();
}

OpInfo* OpRow::LatestOfUsers() {
  for (const Definition& definition : std::views::reverse(definitions_)) {
    if (!definition.info->traits.is_built_in) return definition.info;
  }
  return nullptr;
}

const OpInfo* OpRow::BuiltIn() const {
  for (const Definition& definition : definitions_) {
    if (definition.info->traits.is_built_in) return definition.info;
  }
  return nullptr;
}

const OpRow::Ops& OpRow::Resolve(std::string_view name) {
  if (resolved_) return *resolved_;
  auto& [ours, users] = resolved_.emplace(Ops());
  for (const auto& [info, serial] : definitions_) {
    Op& op = info->traits.is_built_in || IsReservedOpName(name) ? ours : users;
    if (op.info) {
      op.error =
          StrCat("op '", name, "' is registered twice: at ", op.info->at, " and at ", info->at);
    } else {
      op = {info, serial};
    }
  }
  if (!error_.empty()) (users.info ? users : ours).error = error_;

  ours.kernels = built_in_kernels_;
  users.kernels = users_kernels_;
  CheckKernels(name, users);
  if (!users.info) {
    if (ours.error.empty()) ours.error = users.error;
    for (const KernelEntry& kernel : users.kernels) AddToOurs(name, kernel, ours.kernels);
    users = {};
  }
  CheckKernels(name, ours);
  return *resolved_;
}

bool IsReservedOpName(std::string_view name) {
  return name.starts_with('_') || FirstReleaseHadOp(name);
}

bool IsBuiltInKernel(const KernelEntry& kernel) {
  if (!kernel.at.file) return false;
  constexpr std::string_view kThisFile = __FILE__;
  constexpr std::string_view kRoot = kThisFile.substr(0, kThisFile.rfind("framework"));
  const std::string_view file = kernel.at.file;
  for (const std::string_view folder : {"kernels/common/", "kernels/cpu/", "kernels/cuda/"}) {
    if (file.starts_with(kRoot) && file.substr(kRoot.size()).starts_with(folder)) return true;
    // A back end may have been built on its own, from another copy of the source.
    if (file.find(folder) != file.npos &&
        AsText(LibraryHolding(file.data())).find("libscull_device_") != file.npos) {
      return true;
    }
  }
  return false;
}

std::string LayoutSuffix(DataLayout layout) {
  return layout == DataLayout::NHWC ? " NHWC" : layout == DataLayout::NCHW ? " NCHW" : "";
}

std::string DescribeKernel(const KernelEntry& kernel) {
  const std::string dtype = kernel.element_size > 0
                                ? StrCat("any ", kernel.element_size, "-byte type")
                            : kernel.dtype == DataType::kUndefined ? "any type"
                                                                   : ToString(kernel.dtype);
  return StrCat(kernel.place_kind, " ", dtype, LayoutSuffix(kernel.layout));
}

}  // namespace scull
