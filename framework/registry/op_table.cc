#include "framework/registry/op_table.h"

#include <absl/container/node_hash_map.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <atomic>
#include <map>

#include "framework/core/names.h"
#include "framework/os/fork.h"
#include "framework/registry/op_precedence.h"
#include "framework/registry/op_row.h"
#include "framework/registry/run_impl_kernel.h"

namespace scull {
namespace {

std::mutex table_mutex;
std::atomic<int> users_op_count = 0;
thread_local OpEpoch visible_epoch = OpEpoch::kLatest;

// Never destroyed: other threads may still run while the process exits.
absl::node_hash_map<std::string, OpRow>& rows() {
  static auto* const instance = new absl::node_hash_map<std::string, OpRow>;
  return *instance;
}

bool Serves(const KernelEntry& kernel, DataType dtype) {
  if (kernel.element_size > 0) return SizeOf(dtype) == kernel.element_size;
  return kernel.dtype == DataType::kUndefined || kernel.dtype == dtype;
}

bool RunsOn(const KernelEntry& kernel, const Place& place) {
  return kernel.place_kind.empty() || kernel.place_kind == place.kind();
}

// The caller of these holds the table's mutex.

const OpRow::Ops& OpsNamed(std::string_view name) {
  static const auto* const none = new OpRow::Ops();
  const auto found = rows().find(absl::string_view(name.data(), name.size()));
  return found == rows().end() ? *none : found->second.Resolve(name);
}

bool UsersOpWins(const OpRow::Ops& ops) {
  return ops.users.info && (!ops.ours.info || ops.users.serial <= static_cast<int>(visible_epoch));
}

// What a name means to this thread.
struct Meaning {
  const OpRow::Op* op = nullptr;  // null if there is none
  std::string_view prefix = {};   // that its type needs, to mean the same op
};

Meaning MeaningOf(std::string_view name) {
  if (name.starts_with(kUsersOpPrefix)) {
    const OpRow::Op& op = OpsNamed(name.substr(kUsersOpPrefix.size())).users;
    return op.info ? Meaning{&op, kUsersOpPrefix} : Meaning();
  }
  const bool wants_ours = name.starts_with(kBuiltInOpPrefix);
  if (wants_ours) name.remove_prefix(kBuiltInOpPrefix.size());
  if (wants_ours && IsReservedOpName(name)) return {};

  const OpRow::Ops& ops = OpsNamed(name);
  const bool is_users = !wants_ours && UsersOpWins(ops);
  const OpRow::Op& op = is_users ? ops.users : ops.ours;
  if (!op.error.empty()) return {&op};
  if (!op.info) return {};

  const OpRow::Ops& todays = op.info->schema.type == name ? ops : OpsNamed(op.info->schema.type);
  if (!op.info->traits.is_built_in) return {todays.users.info ? &todays.users : &todays.ours};
  if (!UsersOpWins(todays)) return {&todays.ours};
  // An op that gives way takes its older names with it, but for those that programs rely on.
  return wants_ours || IsReservedOpName(name) ? Meaning{&todays.ours, kBuiltInOpPrefix} : Meaning();
}

bool IsDefined(std::string_view name) {
  const OpRow::Op* op = MeaningOf(name).op;
  return op && op->info;
}

std::vector<std::string> DefinedNames() {
  std::vector<std::string> names;
  for (const auto& [name, row] : rows()) {
    if (IsDefined(name)) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

Meaning CheckedMeaning(std::string_view name) {
  const Meaning meaning = MeaningOf(name);
  if (!meaning.op) {
    Fail(StatusCode::kNotFound, "there is no op '", name, "'", DidYouMean(name, DefinedNames()));
  }
  if (!meaning.op->error.empty()) Fail(StatusCode::kAlreadyExists, meaning.op->error);
  return meaning;
}

const OpInfo& WithPrefix(const OpInfo& info, std::string_view prefix) {
  static auto* const copies = new std::map<const OpInfo*, OpInfo>;
  const auto [copy, is_new] = copies->try_emplace(&info, info);
  if (is_new) {
    copy->second.schema.type.insert(0, prefix);
    if (prefix == kUsersOpPrefix) copy->second.schema.upgrade = nullptr;  // it has had its turn
  }
  return copy->second;
}

}  // namespace

bool detail::RegisterKernel(const char* op, const KernelEntry& entry) {
  const bool is_built_in = IsBuiltInKernel(entry);
  const ForkSafeLock lock(table_mutex);
  rows()[op].AddKernel(entry, is_built_in);
  return true;
}

bool detail::RegisterOp(OpSchema schema, OperatorFactory factory, bool has_run_impl,
                        SourceLocation at) {
  if (has_run_impl) RegisterKernel(schema.type.c_str(), RunImplKernel::Entry(schema, at));
  return scull::RegisterOp({std::move(schema), factory, at});
}

bool RegisterOp(OpInfo info) {
  const ForkSafeLock lock(table_mutex);
  static auto* const infos = new std::vector<std::unique_ptr<OpInfo>>;
  OpInfo* kept = infos->emplace_back(std::make_unique<OpInfo>(std::move(info))).get();
  const int serial = kept->traits.is_built_in ? 0 : ++users_op_count;
  for (const std::string& older : kept->schema.older_types) rows()[older].AddOp(kept, serial);
  rows()[kept->schema.type].AddOp(kept, serial);
  return true;
}

bool SetTraits(const std::string& type, OpTraits traits, SourceLocation at) {
  const ForkSafeLock lock(table_mutex);
  OpRow& row = rows()[type];
  if (OpInfo* info = row.LatestOfUsers()) {
    info->traits = std::move(traits);
  } else {
    row.SetError(StrCat("the traits at ", at, " must follow your registration of op '", type, "'"));
  }
  return true;
}

void NoteRegistrationError(const std::string& type, const std::string& error) {
  const ForkSafeLock lock(table_mutex);
  rows()[type].SetError(error);
}

bool detail::RegisterOpClass(const char* type, OpProtoAndCheckerMaker* maker,
                             OperatorFactory factory, bool has_run_impl, SourceLocation at) {
  OpSchema schema;
  try {
    if (maker) schema = maker->MakeSchema();
  } catch (const std::exception& error) {
    NoteRegistrationError(type, StrCat("the maker of op '", type, "' at ", at, ": ", error.what()));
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
  return IsDefined(type);
}

std::vector<std::string> OpRegistry::Types() {
  const ForkSafeLock lock(table_mutex);
  return DefinedNames();
}

std::vector<const OpInfo*> BuiltInOps() {
  const ForkSafeLock lock(table_mutex);
  std::vector<const OpInfo*> ops;
  for (const auto& [name, row] : rows()) {
    if (const OpInfo* info = row.BuiltIn(); info && info->schema.type == name) ops.push_back(info);
  }
  std::ranges::sort(ops, {}, [](const OpInfo* op) { return std::string_view(op->schema.type); });
  return ops;
}

bool IsUsersOp(std::string_view type) {
  const ForkSafeLock lock(table_mutex);
  return UsersOpWins(OpsNamed(type));
}

bool IsOpNameTaken(std::string_view type) {
  const ForkSafeLock lock(table_mutex);
  const OpRow::Ops& ops = OpsNamed(type);
  return ops.users.info || (ops.ours.info && IsReservedOpName(type));
}

OpEpoch CurrentOpEpoch() { return static_cast<OpEpoch>(users_op_count.load()); }

OpsAsOf::OpsAsOf(OpEpoch epoch) : outer_(std::exchange(visible_epoch, epoch)) {}
OpsAsOf::~OpsAsOf() { visible_epoch = outer_; }

const OpInfo& GetOpInfo(std::string_view type) {
  const ForkSafeLock lock(table_mutex);
  const auto [op, prefix] = CheckedMeaning(type);
  return prefix.empty() ? *op->info : WithPrefix(*op->info, prefix);
}

std::vector<KernelEntry> KernelsOf(std::string_view type) {
  const ForkSafeLock lock(table_mutex);
  return CheckedMeaning(type).op->kernels;
}

std::optional<KernelEntry> FindKernel(std::string_view type, const KernelKey& key) {
  const ForkSafeLock lock(table_mutex);
  std::optional<KernelEntry> best;
  int best_score = -1;
  for (const KernelEntry& kernel : CheckedMeaning(type).op->kernels) {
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
  for (const KernelEntry& kernel : KernelsOf(type)) existing.push_back(DescribeKernel(kernel));
  Fail(StatusCode::kUnimplemented, "there is no kernel for ", key.dtype, LayoutSuffix(key.layout),
       " on ", key.place,
       "; its kernels are: ", existing.empty() ? "none" : absl::StrJoin(existing, ", "));
}

bool HasKernelOn(std::string_view type, const Place& place) {
  return std::ranges::any_of(KernelsOf(type), [&](const auto& k) { return RunsOn(k, place); });
}

bool HasReplacedKernel(std::string_view type) {
  const ForkSafeLock lock(table_mutex);
  return std::ranges::any_of(CheckedMeaning(type).op->kernels, &KernelEntry::replaces);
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
    const auto& [ours, users] = row.Resolve(type);
    if (!users.error.empty()) errors.push_back(users.error);
    if (!ours.error.empty()) {
      errors.push_back(ours.error);
    } else if (!ours.info && !ours.kernels.empty()) {
      errors.push_back(StrCat("the kernel at ", ours.kernels.front().at, " is for op '", type,
                              "', which is not registered"));
    }
  }
  std::ranges::sort(errors);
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
