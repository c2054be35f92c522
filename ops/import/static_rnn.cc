#include <algorithm>

#include "framework/registry/op_registry.h"
#include "ops/import/block_writer.h"
#include "ops/import/lowerings.h"

namespace scull {
namespace {

using VariableNames = std::vector<std::string>;

// Inside the body, the name of an input or output of the op means one step of it.
class StaticRnn {
 public:
  StaticRnn(Program& program, BlockWriter& outside, const OpDesc& op)
      : program_(program),
        op_(op),
        outside_(outside),
        body_index_(op.Attr<BlockIndex>("sub_block")),
        body_(program.blocks[body_index_.index]) {}

  void Lower() {
    const std::string steps = CountSteps();
    step_ = Apply("fill_constant", {}, {{"shape", IntList{}}, {"dtype", DataType::kInt32}});
    const std::string goes_on = Apply("less_than", {{"X", {step_}}, {"Y", {steps}}});
    PassInputs();
    CarryStates();
    const VariableNames arrays = CollectOutputs();
    Add(after_, {"increment", {{"X", {step_}}}, {{"Out", {step_}}}});
    Add(after_, {"less_than", {{"X", {step_}}, {"Y", {steps}}}, {{"Out", {goes_on}}}});
    body_.ops.insert(body_.ops.begin(), before_.begin(), before_.end());
    body_.ops.insert(body_.ops.end(), after_.begin(), after_.end());

    Emit({"while", {{"Condition", {goes_on}}}, {}, {{"sub_block", body_index_}}});
    for (size_t i = 0; i < arrays.size(); ++i) {
      const std::string stacked =
          Apply("tensor_array_to_tensor", {{"X", {arrays[i]}}}, {{"use_stack", true}});
      Emit({"assign", {{"X", {InLoopOrder(stacked)}}}, {{"Out", {op_.Outputs("outputs")[i]}}}});
    }
  }

 private:
  static OpDesc Checked(OpDesc op) {
    OpRegistry::Schema(op.type).Check(op, Origin::kFile);
    return op;
  }
  static void Add(std::vector<OpDesc>& ops, OpDesc op) { ops.push_back(Checked(std::move(op))); }
  void Emit(OpDesc op) { outside_.Emit(Checked(std::move(op))); }

  std::string Apply(const char* type, VariableNameMap inputs, AttributeMap attrs = {}) {
    std::string result = outside_.NewVariable(DataType::kUndefined);
    Emit({type, std::move(inputs), {{"Out", {result}}}, std::move(attrs)});
    return result;
  }

  // Always a new variable, which the body's names do not hide.
  std::string InLoopOrder(const std::string& name) {
    return op_.Attr<bool>("reverse") ? Apply("flip", {{"X", {name}}}, {{"axis", IntList{0}}})
                                     : Apply("assign", {{"X", {name}}});
  }

  std::string CountSteps() {
    std::string steps;
    for (const std::string& input : op_.Inputs("inputs")) {
      const std::string length =
          Apply("slice", {{"Input", {Apply("shape", {{"Input", {input}}})}}},
                {{"axes", IntList{0}}, {"starts", IntList{0}}, {"ends", IntList{1}}});
      if (!steps.empty()) {
        Emit({"assert", {{"Cond", {Apply("equal", {{"X", {length}}, {"Y", {steps}}})}}}});
      }
      steps = length;
    }
    return steps;
  }

  void PassInputs() {
    for (const std::string& input : op_.Inputs("inputs")) {
      body_.vars[input].persistable = false;
      Add(before_,
          {"gather", {{"X", {InLoopOrder(input)}}, {"Index", {step_}}}, {{"Out", {input}}}});
    }
  }

  void CarryStates() {
    const VariableNames& initial = op_.Inputs("initial_states");
    const VariableNames& previous = op_.GetAttr("ex_states").strings();
    const VariableNames& next = op_.GetAttr("states").strings();
    SCULL_ENFORCE(previous.size() == initial.size() && next.size() == initial.size(),
                  "initial_states, ex_states and states must be equally many");
    for (size_t i = 0; i < initial.size(); ++i) {
      const std::string carried = Apply("assign", {{"X", {initial[i]}}});
      body_.vars[previous[i]].persistable = false;
      Add(before_, {"assign", {{"X", {carried}}}, {{"Out", {previous[i]}}}});
      Add(after_, {"assign", {{"X", {next[i]}}}, {{"Out", {carried}}}});
    }
  }

  VariableNames CollectOutputs() {
    VariableNames arrays;
    for (const std::string& output : op_.Outputs("outputs")) {
      body_.vars[output].persistable = false;
      arrays.push_back(outside_.NewVariable(DataType::kUndefined));
      program_.blocks[body_.parent].vars[arrays.back()].kind = VarKind::kTensorArray;
      Emit({"create_array", {}, {{"Out", {arrays.back()}}}});
      Add(after_,
          {"write_to_array", {{"X", {output}}, {"I", {step_}}}, {{"Out", {arrays.back()}}}});
    }
    return arrays;
  }

  Program& program_;
  const OpDesc& op_;
  BlockWriter& outside_;
  BlockIndex body_index_;
  Block& body_;
  std::string step_;
  std::vector<OpDesc> before_, after_;  // each pass of the body
};

}  // namespace

void LowerStaticRnns(Program& program) {
  const auto is_static_rnn = [](const OpDesc& op) { return op.type == "recurrent"; };
  for (int block = 0; block < std::ssize(program.blocks); ++block) {
    if (std::ranges::none_of(program.blocks[block].ops, is_static_rnn)) continue;
    BlockWriter out(program, block, "rnn");
    out.Rewrite([&](OpDesc op) {
      if (!is_static_rnn(op)) return out.Emit(std::move(op));
      StaticRnn(program, out, op).Lower();
    });
  }
}

}  // namespace scull
