#include "framework/registry/op_table.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <map>

#include "framework/core/names.h"
#include "framework/os/fork.h"
#include "framework/registry/run_impl_kernel.h"
#include "framework/registry/signature.h"

namespace scull {
namespace {

// An op and its kernels may be registered in either order, from any file or library.
struct Row {
  OpInfo* info = nullptr;  // never freed; older types share it
  std::vector<KernelEntry> kernels;
  size_t kernels_checked = 0;
  std::string error;
};

std::mutex table_mutex;

// Never destroyed: other threads may still run while the process exits.
std::map<std::string, Row, std::less<>>& rows() {
  static auto* const instance = new std::map<std::string, Row, std::less<>>;
  return *instance;
}

bool Serves(const KernelEntry& kernel, DataType dtype) {
  if (kernel.element_size > 0) return SizeOf(dtype) == kernel.element_size;
  return kernel.dtype == DataType::kUndefined || kernel.dtype == dtype;
}

bool RunsOn(const KernelEntry& kernel, const Place& place) {
  return kernel.place_kind.empty() || kernel.place_kind == place.kind();
}

bool Clash(const KernelEntry& a, const KernelEntry& b) {
  return a.place_kind == b.place_kind && a.layout == b.layout && a.dtype == b.dtype &&
         a.element_size == b.element_size && a.replaces == b.replaces;
}

std::string LayoutSuffix(DataLayout layout) {
  return layout == DataLayout::NHWC ? " NHWC" : layout == DataLayout::NCHW ? " NCHW" : "";
}

std::string KernelText(const KernelEntry& kernel) {
  const std::string dtype = kernel.element_size > 0
                                ? StrCat("any ", kernel.element_size, "-byte type")
                            : kernel.dtype == DataType::kUndefined ? "any type"
                                                                   : scull::ToString(kernel.dtype);
  return StrCat(kernel.place_kind, " ", dtype, LayoutSuffix(kernel.layout));
}

void CheckNewKernels(std::string_view type, Row& row) {
  for (; row.kernels_checked < row.kernels.size() && row.error.empty(); ++row.kernels_checked) {
    const KernelEntry& kernel = row.kernels[row.kernels_checked];
    const std::string mismatch =
        row.info->schema.type == type
            ? SignatureMismatch(row.info->schema, kernel)
            : StrCat("that is an older name, so register it for '", row.info->schema.type, "'");
    if (mismatch.empty()) continue;
    row.error = StrCat("kernel ", kernel.name, " at ", kernel.at, " does not fit op '", type,
                       "' at ", row.info->at, ": ", mismatch);
  }
}

// The caller holds the table's mutex.
const Row& CheckedRow(std::string_view type) {
  const auto found = rows().find(type);
  if (found == rows().end() || (!found->second.info && found->second.error.empty())) {
    std::vector<std::string> known;
    for (const auto& [name, row] : rows()) {
      if (row.info) known.push_back(name);
    }
    Fail(StatusCode::kNotFound, "there is no op '", type, "'", DidYouMean(type, known));
  }
  Row& row = found->second;
  if (row.info) CheckNewKernels(type, row);
  if (!row.error.empty()) Fail(StatusCode::kAlreadyExists, row.error);
  return row.info->schema.type == type ? row : CheckedRow(row.info->schema.type);
}

}  // namespace

bool detail::RegisterKernel(const char* op, const KernelEntry& entry) {
  const ForkSafeLock lock(table_mutex);
  Row& row = rows()[op];
  for (const KernelEntry& other : row.kernels) {
    if (!Clash(entry, other)) continue;
    row.error = StrCat("op '", op, "' has two kernels for ", KernelText(entry), ": at ", other.at,
                       " and at ", entry.at, ". SCULL_REPLACE_KERNEL replaces one on purpose");
  }
  row.kernels.push_back(entry);
  return true;
}

bool detail::RegisterOp(OpSchema schema, OperatorFactory factory, bool has_run_impl,
                        SourceLocation at) {
  if (has_run_impl) RegisterKernel(schema.type.c_str(), RunImplKernel::Entry(schema, at));
  return scull::RegisterOp({std::move(schema), factory, at});
}

bool RegisterOp(OpInfo info) {
  const SourceLocation at = info.at;
  std::vector<std::string> types = info.schema.older_types;
  types.push_back(info.schema.type);

  const ForkSafeLock lock(table_mutex);
  static auto* const infos = new std::vector<std::unique_ptr<OpInfo>>;
  infos->push_back(std::make_unique<OpInfo>(std::move(info)));
  for (const std::string& type : types) {
    Row& row = rows()[type];
    if (row.info) {
      row.error = StrCat("op '", type, "' is registered twice: at ", row.info->at, " and at ", at);
    } else {
      row.info = infos->back().get();
    }
  }
  return true;
}

bool SetTraits(const std::string& type, OpTraits traits, SourceLocation at) {
  const ForkSafeLock lock(table_mutex);
  Row& row = rows()[type];
  if (row.info && !row.info->traits.is_built_in) {
    row.info->traits = std::move(traits);
  } else {
    row.error = StrCat("the traits at ", at, " must follow your registration of op '", type, "'");
  }
  return true;
}

bool detail::RegisterOpClass(const char* type, OpProtoAndCheckerMaker* maker,
                             OperatorFactory factory, bool has_run_impl, SourceLocation at) {
  OpSchema schema;
  try {
    if (maker) schema = maker->MakeSchema();
  } catch (const std::exception& error) {
    const ForkSafeLock lock(table_mutex);
    rows()[type].error = StrCat("the maker of op '", type, "' at ", at, ": ", error.what());
  }
  schema.type = type;
  schema.amends_input = false;  // a maker that was compiled against older headers leaves it unset
  schema.accepts_anything = maker == nullptr;
  if (!has_run_impl) {
    schema.shape_rule = [](InferShapeContext& context) {
      static_cast<const OperatorWithKernel&>(context.op()).InferShape(&context);
    };
  }
  return RegisterOp(std::move(schema), factory, has_run_impl, at);
}

bool OpRegistry::Has(std::string_view type) {
  const ForkSafeLock lock(table_mutex);
  const auto found = rows().find(type);
  return found != rows().end() && found->second.info != nullptr;
}

std::vector<std::string> OpRegistry::Types() {
  const ForkSafeLock lock(table_mutex);
  std::vector<std::string> types;
  for (const auto& [type, row] : rows()) {
    if (row.info) types.push_back(type);
  }
  return types;
}

const OpInfo& GetOpInfo(std::string_view type) {
  const ForkSafeLock lock(table_mutex);
  return *CheckedRow(type).info;
}

std::vector<KernelEntry> KernelsOf(std::string_view type) {
  const ForkSafeLock lock(table_mutex);
  return CheckedRow(type).kernels;
}

std::optional<KernelEntry> FindKernel(std::string_view type, const KernelKey& key) {
  const ForkSafeLock lock(table_mutex);
  std::optional<KernelEntry> best;
  int best_score = -1;
  for (const KernelEntry& kernel : CheckedRow(type).kernels) {
    const bool either_layout =
        key.layout == DataLayout::ALL_LAYOUT || kernel.layout == DataLayout::ALL_LAYOUT;
    if (!RunsOn(kernel, key.place) || !Serves(kernel, key.dtype)) continue;
    if (kernel.layout != key.layout && !either_layout) continue;
    const int score = (kernel.replaces ? 4 : 0) + (kernel.layout == key.layout ? 2 : 0) +
                      (kernel.dtype == key.dtype ? 1 : 0);
    if (score > best_score) {
      best = kernel;
      best_score = score;
    }
  }
  return best;
}

void FailForLackOfKernel(std::string_view type, const KernelKey& key) {
  std::vector<std::string> existing;
  for (const KernelEntry& kernel : KernelsOf(type)) existing.push_back(KernelText(kernel));
  Fail(StatusCode::kUnimplemented, "there is no kernel for ", key.dtype, LayoutSuffix(key.layout),
       " on ", key.place,
       "; its kernels are: ", existing.empty() ? "none" : absl::StrJoin(existing, ", "));
}

bool HasKernelOn(std::string_view type, const Place& place) {
  return std::ranges::any_of(KernelsOf(type), [&](const auto& k) { return RunsOn(k, place); });
}

bool HasReplacedKernel(std::string_view type) {
  const ForkSafeLock lock(table_mutex);
  return std::ranges::any_of(CheckedRow(type).kernels, &KernelEntry::replaces);
}

std::vector<DataType> DataTypesOf(const KernelEntry& kernel) {
  std::vector<DataType> dtypes;
  for (const DataType dtype : AllDataTypes()) {
    if (Serves(kernel, dtype)) dtypes.push_back(dtype);
  }
  return dtypes;
}

std::vector<std::string> RegistrationErrors() {
  const ForkSafeLock lock(table_mutex);
  std::vector<std::string> errors;
  for (auto& [type, row] : rows()) {
    if (row.info) CheckNewKernels(type, row);
    if (!row.error.empty()) {
      errors.push_back(row.error);
    } else if (!row.info) {
      errors.push_back(StrCat("the kernel at ", row.kernels.front().at, " is for op '", type,
                              "', which is not registered"));
    }
  }
  return errors;
}

std::vector<std::string> RegisterAllOrNothing(FunctionRef<void()> registers) {
  const std::vector<std::string> old_errors = RegistrationErrors();
  auto old_rows = [] {
    const ForkSafeLock lock(table_mutex);
    return rows();
  }();
  registers();
  std::vector<std::string> errors = RegistrationErrors();
  std::erase_if(errors,
                [&](const auto& error) { return std::ranges::count(old_errors, error) > 0; });
  const ForkSafeLock lock(table_mutex);
  if (!errors.empty()) rows() = std::move(old_rows);
  return errors;
}

}  // namespace scull
