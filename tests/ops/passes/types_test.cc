// Holds what ops declare about their results against what their cases produce.

#include <set>

#include "api/compiled_model.h"
#include "framework/registry/op_table.h"
#include "ops/passes/value_types.h"
#include "tests/ops/op_case.h"
#include "tests/testing.h"

namespace scull::testing {
namespace {

using Faults = std::set<std::string>;

std::vector<OpCase> WorkingCases() {
  const char* folder = std::getenv("SCULL_OP_CASES");
  std::vector<OpCase> cases = ReadOpCases(folder ? folder : "tests/fixtures/ops");
  std::erase_if(cases, [](const OpCase& test) { return test.error.has_value(); });
  return cases;
}

// The tensor that each variable of block 0 has after a run on the plain kernels.
NamedTensors AllValues(const OpCase& test, const Program& lowered) {
  std::set<std::string> names;
  for (const OpDesc& op : lowered.blocks[0].ops) {
    for (const SlotSpec& slot : OpRegistry::Schema(op.type).outputs) {
      if (op.type != "fetch")
        names.insert(op.Outputs(slot.name).begin(), op.Outputs(slot.name).end());
    }
  }
  const Model model = test.ToModel();
  Predictor predictor(model,
                      {.threads = 1, .optimize = false, .keep = {names.begin(), names.end()}});
  predictor.Run(test.Feeds(model));
  NamedTensors values;
  for (const std::string& name : names) {
    try {
      if (const DenseTensor& value = predictor.GetTensor(name); value.initialized())
        values[name] = value;
    } catch (const Error&) {  // an array, or the result of a branch that was not taken
    }
  }
  return values;
}

void CompareTypes(const OpCase& test, Faults& faults, std::set<std::string>& seen) {
  Model model = test.ToModel();
  model.program = Lower(std::move(model.program), {});
  const ValueTypes types(model);
  const NamedTensors values = AllValues(test, model.program);
  for (const OpDesc& op : model.program.blocks[0].ops) {
    seen.insert(op.type);
    const bool knows_inputs = std::ranges::all_of(op.InputNames(), [&](const std::string& name) {
      return types[name].dtype != DataType::kUndefined;
    });
    types.ForEachOutput(op, [&](const std::string& name, ValueType by_rule) {
      const auto found = values.find(name);
      if (found == values.end()) return;
      const DenseTensor& value = found->second;
      const auto [dtype, rank] = types[name];
      const std::string gives = StrCat(test.name, ": ", op.type, " gives ", name);
      if (dtype != DataType::kUndefined && dtype != value.dtype()) {
        faults.insert(StrCat(gives, " as ", value.dtype(), ", not ", dtype));
      }
      if (rank >= 0 && rank != value.rank())
        faults.insert(StrCat(gives, " another rank than declared"));
      const bool only_lists = !op.SubBlocks().empty() || op.type == "feed";
      if (knows_inputs && !only_lists && value.dtype() == DataType::kFloat32 &&
          by_rule.dtype == DataType::kUndefined) {
        faults.insert(StrCat(gives, " as float32, and does not declare it"));
      }
    });
  }
}

void Report(const Faults& faults) {
  for (const std::string& fault : faults) FAIL_CHECK(fault);
}

TEST_CASE("every op's declared dtype and rank are those that its cases produce") {
  Faults faults;
  std::set<std::string> seen;
  for (const OpCase& test : WorkingCases()) {
    INFO(test.where);
    CompareTypes(test, faults, seen);
  }
  Report(faults);
  CHECK_FALSE(seen.empty());
  if (std::getenv("SCULL_OP_CASES")) return;
  for (const std::string& type : OpRegistry::Types()) {
    const OpInfo& op = GetOpInfo(type);
    // The tests of the passes run the private ops.
    const bool needs_case =
        op.schema.type == type && op.schema.shape_rule && !type.starts_with('_');
    if (needs_case && !seen.contains(type) && type != "decode_jpeg")
      FAIL_CHECK("no case runs " << type);
  }
}

TEST_CASE("a product, a GELU and a softmax are tuned after every float32 result") {
  Faults faults;
  int followed = 0;
  for (const OpCase& test : WorkingCases()) {
    INFO(test.where);
    Model model = test.ToModel();
    const std::vector<std::string> results = model.program.OutputNames();
    int column = static_cast<int>(results.size());
    for (size_t i = 0; i < results.size(); ++i) {
      if (test.outputs[i].dtype() != DataType::kFloat32) continue;
      const std::string& x = results[i];
      Block& block = model.program.blocks[0];
      for (const std::string type : {"matmul_v2", "gelu", "softmax"}) {
        const std::string out = StrCat("after ", type, i);
        block.vars[out];
        block.ops.push_back({type, {{"X", {x}}}, {{"Out", {out}}}});
        if (type == "matmul_v2") block.ops.back().inputs["Y"] = {x};
        model.program.AddFetch(out, column++);
      }
      ++followed;
    }
    model.program = Lower(std::move(model.program), {});
    const Model optimized = Optimize(std::move(model), CPUPlace(), {}, {});
    for (const OpDesc& op : optimized.program.blocks[0].ops) {
      const bool is_ours = op.Outputs("Out").size() == 1 && op.Output("Out").starts_with("after ");
      if (is_ours && !op.type.starts_with('_') && op.type != "flatten_contiguous_range")
        faults.insert(StrCat(test.name, ": ", op.type, " stays plain"));
    }
  }
  Report(faults);
  CHECK(followed > 0);
}

}  // namespace
}  // namespace scull::testing
