#include "framework/program/verifier.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <set>

#include "framework/core/names.h"
#include "framework/registry/op_registry.h"

namespace scull {
namespace {

// These are for training only, and nothing computes them. Some name the op's own weights.
void DropUndeclaredOutputs(OpDesc& op, const OpSchema& schema) {
  if (schema.accepts_anything) return;
  std::erase_if(op.outputs, [&](const auto& slot) {
    return std::ranges::count(schema.outputs, slot.first, &SlotSpec::name) == 0;
  });
}

constexpr const char* kHowToSupply =
    ". For a custom op that was written for Paddle, call scull.build_plugin([\"ops.cc\"]) on its "
    "sources in Python, or compile them with the flags of `pkg-config --cflags scull-extension` "
    "and pass the library to --plugin or load_plugin; see docs/plugins.md";

// A legacy program does not say which of its ops are not Paddle's own.
bool MayBeCustom(const std::string& type) {
  return !type.starts_with("pd_op.") && !type.starts_with('_');
}

class Verifier {
 public:
  Verifier(Program& program, const Limits& limits)
      : program_(program), limits_(limits), entered_(program.blocks.size()) {}

  void VerifyBlock(int index, int depth) {
    SCULL_ENFORCE(depth <= limits_.max_block_depth, "blocks nest deeper than the limit of ",
                  limits_.max_block_depth);
    std::vector<OpDesc>& ops = program_.blocks[index].ops;
    for (size_t position = 0; position < ops.size(); ++position) {
      OpDesc& op = ops[position];
      const OpSchema& schema = OpRegistry::Schema(op.type);
      try {
        schema.Check(op, program_.origin);
        DropUndeclaredOutputs(op, schema);
        VerifyReads(index, op, schema);
        for (const int body : op.SubBlocks()) Enter(index, body);
      } catch (...) {
        const std::string block = index == 0 ? "" : StrCat(" of block ", index);
        RethrowWithContext(StrCat("op ", position, block, " (", op.type, "): "));
      }
      for (const int body : op.SubBlocks()) VerifyBlock(body, depth + 1);
      for (std::string& name : op.OutputNames()) written_.insert(std::move(name));
    }
  }

  void EmptyUnusedBlocks() {
    for (size_t index = 1; index < entered_.size(); ++index) {
      if (!entered_[index]) program_.blocks[index] = {};
    }
  }

 private:
  void Enter(int parent, int body) {
    SCULL_ENFORCE(body > parent && body < std::ssize(program_.blocks), "its sub-block ", body,
                  " is not one of the blocks after block ", parent, "; the program has ",
                  program_.blocks.size());
    SCULL_ENFORCE(!entered_[body], "block ", body, " already belongs to another op");
    SCULL_ENFORCE_EQ(program_.blocks[body].parent, parent, "parent of block ", body);
    entered_[body] = true;
  }

  void VerifyReads(int block, const OpDesc& op, const OpSchema& schema) {
    for (const auto& [slot, names] : op.inputs) {
      const auto spec = std::ranges::find(schema.inputs, slot, &SlotSpec::name);
      const bool may_be_unset = spec != schema.inputs.end() && spec->use == SlotUse::kVariable;
      for (const std::string& name : names) {
        if (written_.contains(name)) continue;
        const VarDesc* var = program_.FindVar(block, name);
        SCULL_ENFORCE(var != nullptr, "variable '", name, "' is undefined", Suggest(name));
        // A body may read what an earlier pass of its loop wrote, which only a run can tell.
        SCULL_ENFORCE(
            var->persistable || var->kind != VarKind::kDenseTensor || may_be_unset || block != 0,
            "variable '", name, "' is read before anything writes it");
      }
    }
  }

  std::string Suggest(const std::string& name) const {
    std::set<std::string> known(written_.begin(), written_.end());
    for (const auto& [declared, var] : program_.blocks[0].vars) known.insert(declared);
    return DidYouMean(name, std::vector(known.begin(), known.end()));
  }

  Program& program_;
  const Limits& limits_;
  absl::flat_hash_set<std::string> written_;
  std::vector<bool> entered_;
};

}  // namespace

std::vector<std::string> MissingOps(const Program& program) {
  std::set<std::string> types;
  for (const Block& block : program.blocks) {
    for (const OpDesc& op : block.ops) types.insert(op.type);
  }
  // Private ops trust the passes that write them, so a file may not use one.
  const auto is_private = [&](const std::string& type) {
    return program.origin == Origin::kFile && type.starts_with('_');
  };
  std::erase_if(types,
                [&](const auto& type) { return OpRegistry::Has(type) && !is_private(type); });
  return {types.begin(), types.end()};
}

void Verify(Program& program, const Limits& limits) {
  SCULL_ENFORCE(!program.blocks.empty(), "the program has no blocks");
  if (const auto missing = MissingOps(program); !missing.empty()) {
    const std::string hint = missing.size() == 1 ? DidYouMean(missing[0], OpRegistry::Types()) : "";
    Fail(StatusCode::kUnimplemented, "the program uses ", missing.size(),
         missing.size() == 1 ? " op" : " ops",
         " that Scull lacks and a plug-in could supply: ", absl::StrJoin(missing, ", "), hint,
         std::ranges::any_of(missing, MayBeCustom) ? kHowToSupply : "");
  }
  for (const Block& block : program.blocks) {
    for (const auto& [name, var] : block.vars) {
      SCULL_ENFORCE(!var.dims || std::ssize(*var.dims) <= limits.max_rank, "variable '", name,
                    "' has ", var.dims->size(), " axes; the limit is ", limits.max_rank);
    }
  }
  Verifier verifier(program, limits);
  verifier.VerifyBlock(0, 0);
  verifier.EmptyUnusedBlocks();
  program.InputNames();  // these two check the columns
  program.OutputNames();
}

}  // namespace scull
