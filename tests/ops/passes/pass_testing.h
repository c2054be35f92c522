// Builds a small model and runs it with the passes and without.
#pragma once

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "api/compiled_model.h"
#include "api/predictor.h"
#include "framework/registry/op_registry.h"
#include "tests/testing.h"

namespace scull::testing {

class Net {
 public:
  using Name = std::string;

  // Outputs may differ by a small share of their largest value, or of `least_scale` if that is
  // more.
  explicit Net(float least_scale = 0) : least_scale_(least_scale) {}

  // Its rank is declared, unless `has_rank` is false, but not its sizes.
  Name Input(const DDim& dims, bool has_rank = true, DataType dtype = DataType::kFloat32) {
    const Name name = NewVariable();
    VarDesc& var = model_.program.blocks[0].vars[name];
    var.dtype = dtype;
    if (has_rank) var.dims = std::vector<int64_t>(dims.size(), -1);
    model_.program.AddFeed(name, inputs_.size());
    inputs_[name] = TransDataType(Random(dims, -2, 2), dtype);
    return name;
  }

  Name Feed(const DenseTensor& value) {
    const Name name = Input(value.dims(), true, value.dtype());
    inputs_[name] = value;
    return name;
  }

  Name Constant(const DenseTensor& value) {
    const Name name = NewVariable();
    model_.program.blocks[0].vars[name] = {
        .dtype = value.dtype(), .dims = vectorize(value.dims()), .persistable = true};
    model_.weights[name] = value;
    return name;
  }
  Name Weight(const DDim& dims, float low = -0.5f, float high = 0.5f) {
    return Constant(Random(dims, low, high));
  }
  Name Number(float value) { return Weight({1}, value, value); }

  Name NewVariable() {
    const Name name = "v" + std::to_string(model_.program.blocks[0].vars.size());
    model_.program.blocks[0].vars[name];
    return name;
  }

  void Add(OpDesc op) { model_.program.blocks[0].ops.push_back(std::move(op)); }
  // Makes the ops that `build` adds the body of a loop that runs three times and updates `state`.
  template <typename Build>
  void Loop(const Name& state, const Build& build) {
    const Name count =
        Op("fill_constant", {}, {{"shape", {1}}, {"value", 0.0f}, {"dtype", DataType::kFloat32}});
    const Name limit = Number(3), go_on = Op("less_than", {{"X", {count}}, {"Y", {limit}}});
    std::vector<Block>& blocks = model_.program.blocks;
    std::vector<OpDesc> before = std::exchange(blocks[0].ops, {});
    Add({"assign", {{"X", {build()}}}, {{"Out", {state}}}});
    Add({"increment", {{"X", {count}}}, {{"Out", {count}}}});
    Add({"less_than", {{"X", {count}}, {"Y", {limit}}}, {{"Out", {go_on}}}});
    std::set<Name> outer = {state, count}, written;
    for (const OpDesc& op : blocks[0].ops) {
      for (const Name& name : op.InputNames()) {
        if (!written.contains(name)) outer.insert(name);
      }
      for (const Name& name : op.OutputNames()) written.insert(name);
    }
    blocks.push_back({.parent = 0, .ops = std::exchange(blocks[0].ops, std::move(before))});
    Add({"while",
         {{"Condition", {go_on}}, {"X", std::vector(outer.begin(), outer.end())}},
         {{"Out", {state, count, go_on}}},
         {{"sub_block", BlockIndex{static_cast<int>(blocks.size()) - 1}}}});
  }

  Name Op(const char* type, const VariableNameMap& inputs, const AttributeMap& attrs = {}) {
    const Name out = NewVariable();
    Add({type, inputs, {{OpRegistry::Schema(type).outputs[0].name, {out}}}, attrs});
    return out;
  }
  Name Unary(const char* type, const Name& x, const AttributeMap& attrs = {}) {
    return Op(type, {{"X", {x}}}, attrs);
  }
  Name Binary(const std::string& operation, const Name& x, const Name& y, int axis = -1) {
    return Op(("elementwise_" + operation).c_str(), {{"X", {x}}, {"Y", {y}}}, {{"axis", axis}});
  }
  Name Conv(const Name& x, const DDim& filter, AttributeMap attrs = {},
            const char* type = "conv2d") {
    attrs.try_emplace("paddings", IntList{int(filter[2] / 2), int(filter[3] / 2)});
    return Op(type, {{"Input", {x}}, {"Filter", {Weight(filter)}}}, attrs);
  }
  Name BatchNorm(const Name& x, int64_t channels, const AttributeMap& attrs = {}) {
    return Op("batch_norm",
              {{"X", {x}},
               {"Scale", {Weight({channels}, 0.5f, 1.5f)}},
               {"Bias", {Weight({channels})}},
               {"Mean", {Weight({channels})}},
               {"Variance", {Weight({channels}, 0.5f, 1.5f)}}},
              attrs);
  }

  std::vector<DenseTensor> Plain(const std::vector<Name>& outputs) const {
    return Predictor(Fetching(outputs), {.threads = 1, .optimize = false}).Run(inputs_);
  }

  // Checks that the passes leave these outputs as they were, and returns the types of the ops that
  // then run, with spaces between them.
  std::string Optimized(const std::vector<Name>& outputs) const {
    const std::vector<DenseTensor> want = Plain(outputs);
    std::string types;
    for (const int threads : {3, 1}) {
      Predictor predictor(Fetching(outputs), {.threads = threads});
      const auto got = predictor.Run(inputs_);
      for (size_t i = 0; i < want.size(); ++i) CheckAlike(got[i], want[i]);
      types.clear();
      for (const OpTiming& op : predictor.RunWithProfile()) {
        if (op.type != "feed" && op.type != "fetch") types += (types.empty() ? "" : " ") + op.type;
      }
    }
    return types;
  }
  std::string Optimized(const Name& output) const { return Optimized(std::vector{output}); }

  // The model as the passes leave it.
  Model Compiled(const Name& output, std::vector<PlainOp>* plain_ops = nullptr) const {
    Model model = Fetching({output});
    model.program = Lower(std::move(model.program), {});
    return Optimize(std::move(model), CPUPlace(), {}, {}, plain_ops);
  }

  void CheckRefused(const Name& output) const {
    for (const bool optimize : {false, true}) {
      CHECK_THROWS_AS(Predictor(Fetching({output}), {.optimize = optimize}).Run(inputs_), Error);
    }
  }

 private:
  DenseTensor Random(const DDim& dims, float low, float high) {
    DenseTensor tensor;
    float* values = tensor.mutable_data<float>(dims);
    for (int64_t i = 0; i < tensor.numel(); ++i) {
      state_ = state_ * 1664525 + 1013904223;
      values[i] = low + (high - low) * static_cast<float>(state_ >> 8) / (1 << 24);
    }
    return tensor;
  }

  Model Fetching(const std::vector<Name>& outputs) const {
    // Only the ops that lead to these outputs, so that one net can serve several checks.
    Model model = model_;
    std::set<Name> needed(outputs.begin(), outputs.end());
    std::vector<OpDesc>& ops = model.program.blocks[0].ops;
    for (size_t i = ops.size(); i-- > 0;) {
      const auto is_needed = [&](const Name& name) { return needed.contains(name); };
      if (ops[i].type == "feed" || std::ranges::any_of(ops[i].OutputNames(), is_needed)) {
        for (const Name& name : ops[i].InputNames()) needed.insert(name);
      } else {
        ops.erase(ops.begin() + i);
      }
    }
    for (size_t i = 0; i < outputs.size(); ++i) model.program.AddFetch(outputs[i], i);
    return model;
  }

  void CheckAlike(const DenseTensor& got, const DenseTensor& want) const {
    REQUIRE(got.dims() == want.dims());
    REQUIRE(got.dtype() == want.dtype());
    const DenseTensor ours = TransDataType(got, DataType::kFloat32);
    const DenseTensor plain = TransDataType(want, DataType::kFloat32);
    const float *a = ours.data<float>(), *b = plain.data<float>();
    float largest = least_scale_;
    for (int64_t i = 0; i < plain.numel(); ++i) {
      if (std::isfinite(b[i])) largest = std::max(largest, std::abs(b[i]));
    }
    int64_t wrong = 0;
    for (int64_t i = 0; i < plain.numel(); ++i) {
      const bool is_same = a[i] == b[i] || (std::isnan(a[i]) && std::isnan(b[i]));
      wrong += !is_same && !(std::abs(a[i] - b[i]) <= 5e-5 * largest);
    }
    CHECK(wrong == 0);
  }

  float least_scale_;
  Model model_;
  NamedTensors inputs_;
  uint32_t state_ = 1;
};

}  // namespace scull::testing
