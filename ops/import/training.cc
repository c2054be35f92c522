#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "framework/program/variables.h"
#include "framework/program/verifier.h"
#include "ops/import/lowerings.h"

namespace scull {
namespace {

constexpr const char* kExportIt =
    ". Export an inference model with paddle.jit.save, paddle.static.save_inference_model or the "
    "project's export script, and use the program and .pdiparams that it writes";

// clang-format off
constexpr std::string_view kOptimizers[] = {
    "adadelta", "adagrad", "adam", "adamax", "adamw", "asgd", "average_accumulates",
    "decayed_adagrad", "dgc_momentum", "distributed_fused_lamb", "dpsgd", "ftrl", "fused_adam",
    "lamb", "lars_momentum", "merged_adam", "merged_momentum", "momentum", "nadam",
    "proximal_adagrad", "proximal_gd", "radam", "rmsprop", "rprop", "sgd", "sparse_momentum",
    "update_loss_scaling"};
// clang-format on

// PIR gives its ops a prefix, and a final underscore if they work in place.
bool IsForTraining(const std::string& type) {
  const auto bare = absl::StripSuffix(absl::StripPrefix(type, "pd_op."), "_");
  const std::string_view name(bare.data(), bare.size());
  return name.ends_with("_grad") || name.ends_with("_grad2") ||
         std::ranges::count(kOptimizers, name) > 0;
}

bool HasOp(const Program& program, std::string_view type) {
  return std::ranges::count(program.blocks[0].ops, type, &OpDesc::type) > 0;
}

// An export has a `feed` op for each input. The program that it was cut from has only variables.
bool ReadsUnfedInput(const Program& program) {
  const NameSet written = WrittenVariables(program);
  return std::ranges::any_of(program.blocks[0].ops, [&](const OpDesc& op) {
    return std::ranges::any_of(op.InputNames(), [&](const std::string& name) {
      const VarDesc* var = program.FindVar(0, name);
      return var && var->kind == VarKind::kDenseTensor && !var->persistable &&
             !written.contains(name);
    });
  });
}

}  // namespace

void RefuseTrainingProgram(const Program& program) {
  if (program.origin != Origin::kFile || program.blocks.empty()) return;
  constexpr size_t kMostNames = 3;
  std::vector<std::string> ops = MissingOps(program);
  std::erase_if(ops, [](const std::string& type) { return !IsForTraining(type); });
  ops.resize(std::min(ops.size(), kMostNames));
  SCULL_ENFORCE(ops.empty(), "this is a training program: it computes gradients or updates ",
                "weights, with ops such as ", absl::StrJoin(ops, ", "), kExportIt);
  SCULL_ENFORCE(HasOp(program, "feed") || HasOp(program, "fetch") || !ReadsUnfedInput(program),
                "this program has no feed or fetch ops to mark its inputs and outputs, like one ",
                "saved during training", kExportIt);
}

}  // namespace scull
