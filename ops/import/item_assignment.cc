#include <algorithm>
#include <span>

#include "framework/core/function_ref.h"
#include "framework/core/names.h"
#include "framework/program/copy_op.h"
#include "framework/registry/op_registry.h"
#include "ops/import/lowerings.h"

namespace scull {
namespace {

using Ops = std::span<OpDesc>;

// The parts of each form lie close together, and a longer search would be quadratic.
constexpr size_t kReach = 256;

bool Writes(const OpDesc& op, const std::string& name) {
  return std::ranges::count(op.OutputNames(), name) > 0;
}

// The last of the ops that writes the variable, which then becomes the end of `ops`.
OpDesc* TakeWriter(Ops& ops, const std::string& name) {
  for (size_t looked = 0; !ops.empty() && looked < kReach; ++looked) {
    OpDesc& op = ops.back();
    ops = ops.first(ops.size() - 1);
    if (Writes(op, name)) return &op;
  }
  return nullptr;
}

// With a tensor for an index: t = index_put(out), then out[...] = transpose(t) by an identity.
void DropWholeAssignment(Ops before, OpDesc& op) {
  if (op.Inputs("ValueTensor").empty() || !op.Attr<LongList>("axes").empty() ||
      !op.Attr<LongList>("none_axes").empty()) {
    return;
  }
  Ops rest = before;
  const OpDesc* source = TakeWriter(rest, op.Input("ValueTensor"));
  if (source && source->type == "transpose2" && source->inputs.size() == 1 &&
      std::ranges::is_sorted(source->Attr<LongList>("axis")) &&
      std::ranges::none_of(source->Attr<LongList>("axis"), [](int64_t axis) { return axis < 0; })) {
    source = TakeWriter(rest, source->Input("X"));
  }
  if (!source || source->type != "index_put" || source->Input("x") != op.Input("Input")) return;
  const auto interferes = [&](const OpDesc& other) {
    return Writes(other, op.Input("Input")) || !other.SubBlocks().empty();
  };
  if (std::ranges::any_of(before.subspan(rest.size()), interferes)) return;
  op = CopyOp(op.Input("ValueTensor"), op.Output("Out"));
}

// Paddle 2 writes an `if` as two blocks, and then selects a result of one of them:
//
//   if c: a = set_value(out)             r = out
//   if not c: b = out           becomes  if c: a = set_value(r); r = a
//   r = select_input(b, a)               if not c: b = r; r = b
class Branches {
 public:
  explicit Branches(Program& program) : program_(program) {}

  // Returns the copy to put before the first branch, if it has taken over the selection's job.
  std::optional<std::pair<size_t, OpDesc>> Absorb(Ops before, const OpDesc& select) {
    const std::vector<std::string>& choices = select.Inputs("X");
    Ops rest = before;
    const OpDesc* mask = TakeWriter(rest, select.Input("Mask"));
    if (choices.size() != 2 || !mask || mask->type != "cast" || rest.size() < 3) return {};
    const Ops trio = rest.last(3);
    OpDesc &when_true = trio[0], &negation = trio[1], &when_false = trio[2];
    const std::string &condition = mask->Input("X"), &result = select.Output("Out");
    if (!RunsIf(when_true, condition) || negation.type != "logical_not" ||
        negation.Input("X") != condition || !RunsIf(when_false, negation.Output("Out"))) {
      return {};
    }
    const int bodies[] = {when_false.SubBlocks()[0], when_true.SubBlocks()[0]};
    NameSet read, written;
    std::string amended;
    for (const int i : {0, 1}) {
      Ops ops = program_.blocks[bodies[i]].ops;
      const OpDesc* last = TakeWriter(ops, choices[i]);
      if (!last || last->type != "assign") return {};
      if (amended.empty()) amended = AmendedInto(ops, last->Input("X"));
    }
    if (amended.empty()) return {};
    for (const int body : bodies) {
      Visit(body, [&](const OpDesc& op) {
        for (std::string& name : op.InputNames()) read.insert(std::move(name));
        for (std::string& name : op.OutputNames()) written.insert(std::move(name));
      });
    }
    const auto is_bystander = [&](const OpDesc& op) {
      return (op.type == "select_input" || op.type == "cast") && !Writes(op, result) &&
             !Writes(op, choices[0]) && !Writes(op, choices[1]) &&
             std::ranges::count(op.InputNames(), result) == 0;
    };
    if (written.contains(amended) || written.contains(condition) || written.contains(result) ||
        read.contains(result) || result == condition ||
        !std::ranges::all_of(before.subspan(rest.size()), is_bystander)) {
      return {};
    }

    for (const int i : {0, 1}) {
      Visit(bodies[i], [&](OpDesc& op) {
        for (auto& [slot, names] : op.inputs) std::ranges::replace(names, amended, result);
      });
      program_.blocks[bodies[i]].ops.push_back(CopyOp(choices[i], result));
    }
    for (OpDesc* branch : {&when_true, &when_false}) {
      branch->inputs.erase("Input");  // such lists would keep the variables alive
      branch->outputs.clear();
    }
    absorbed_.insert(result);
    return std::pair(rest.size() - 3, CopyOp(amended, result));
  }

 private:
  static bool RunsIf(const OpDesc& op, const std::string& condition) {
    return op.type == "conditional_block" && op.Attr<bool>("is_scalar_condition") &&
           op.Inputs("Cond") == std::vector{condition};
  }

  // The variable from outside that the ops amend to make `name`, if that is how they make it.
  std::string AmendedInto(Ops ops, std::string name) const {
    bool is_amended = false;
    for (size_t steps = 0; steps < kReach; ++steps) {
      const OpDesc* op = TakeWriter(ops, name);
      if (!op) return is_amended ? name : "";
      const OpSchema& schema = OpRegistry::Schema(op->type);
      if (op->type != "assign" && !(schema.pure && schema.amends_input)) break;
      is_amended |= op->type != "assign" || absorbed_.contains(name);
      name = op->Input(schema.inputs[0].name);
    }
    return "";
  }

  void Visit(int block, FunctionRef<void(OpDesc&)> visit) {
    for (OpDesc& op : program_.blocks[block].ops) {
      visit(op);
      for (const int body : op.SubBlocks()) Visit(body, visit);
    }
  }

  Program& program_;
  NameSet absorbed_;  // results that inner branches amend
};

void LowerBlock(Program& program, int block, Branches& branches) {
  std::vector<OpDesc> done;
  for (OpDesc& op : std::exchange(program.blocks[block].ops, {})) {
    for (const int body : op.SubBlocks()) LowerBlock(program, body, branches);
    if (op.type == "set_value") DropWholeAssignment(done, op);
    if (auto copy = op.type == "select_input" ? branches.Absorb(done, op) : std::nullopt) {
      done.insert(done.begin() + static_cast<ptrdiff_t>(copy->first), std::move(copy->second));
    } else {
      done.push_back(std::move(op));
    }
  }
  program.blocks[block].ops = std::move(done);
}

}  // namespace

void LowerItemAssignments(Program& program) {
  Branches branches(program);
  LowerBlock(program, 0, branches);
}

}  // namespace scull
