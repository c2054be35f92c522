#include "api/narrow_weights.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "framework/program/variables.h"

namespace scull {
namespace {

// Single numbers save nothing, and are often an epsilon or a mask value that float16 would ruin.
bool SuitsHalf(const DenseTensor& tensor) {
  constexpr float kLargestHalf = 65504;
  constexpr float kSmallestNormalHalf = 0x1p-14F;
  if (tensor.dtype() != DataType::kFloat32 || tensor.numel() <= 1) return false;
  const DenseTensor host = detail::OnHost(tensor);
  float largest = 0;
  for (const float value : std::span(host.data<float>(), host.numel())) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  return largest == 0 || (largest >= kSmallestNormalHalf && largest <= kLargestHalf);
}

class Widenings {
 public:
  explicit Widenings(Model& model) : model_(model), program_(model.program) {}

  std::string AddWeight(const std::string& hint, DenseTensor value) {
    std::string name = AddVariable(hint, value);
    program_.blocks[0].vars[name].persistable = true;
    model_.weights[name] = std::move(value);
    return name;
  }

  // The weight `name` becomes the result of the ops.
  void Replace(const std::string& name, const std::string& stored, const std::string& scales = {}) {
    const DenseTensor wide = model_.weights.extract(name).mapped();
    for (Block& block : program_.blocks) {
      if (block.vars.contains(name)) block.vars[name] = Describe(wide);
    }
    const std::string cast = scales.empty() ? name : AddVariable(name + ".levels", wide);
    ops_.push_back(
        {"cast",
         {{"X", {stored}}},
         {{"Out", {cast}}},
         {{"in_dtype", model_.weights.at(stored).dtype()}, {"out_dtype", wide.dtype()}}});
    if (scales.empty()) return;
    ops_.push_back(
        {"elementwise_mul", {{"X", {cast}}, {"Y", {scales}}}, {{"Out", {name}}}, {{"axis", -1}}});
  }

  void Finish() {
    std::vector<OpDesc>& ops = program_.blocks[0].ops;
    const auto after_feeds =
        std::ranges::find_if(ops, [](const OpDesc& op) { return op.type != "feed"; });
    ops.insert(after_feeds, ops_.begin(), ops_.end());
  }

 private:
  static VarDesc Describe(const DenseTensor& tensor) {
    return {.dtype = tensor.dtype(), .dims = vectorize(tensor.dims())};
  }

  std::string AddVariable(const std::string& hint, const DenseTensor& like) {
    std::string name = UnusedName(program_, hint);
    program_.blocks[0].vars[name] = Describe(like);
    return name;
  }

  Model& model_;
  Program& program_;
  std::vector<OpDesc> ops_;
};

// Weights that an op writes must go on outliving a run, so they stay as they are.
std::vector<std::string> ConstantWeights(const Model& model) {
  const NameSet written = WrittenVariables(model.program);
  std::vector<std::string> names;
  for (const auto& [name, tensor] : model.weights) {
    if (!written.contains(name)) names.push_back(name);
  }
  return names;
}

constexpr int kNoAxis = -1;

// The axis of the outputs, if this slot of the op is the matrix of a linear layer.
int AxisOfOutputs(const OpDesc& op, const std::string& slot) {
  if (slot != "Y" || (op.type != "mul" && op.type != "matmul" && op.type != "matmul_v2")) {
    return kNoAxis;
  }
  const auto transposes = op.attrs.find(op.type == "matmul" ? "transpose_Y" : "trans_y");
  return transposes != op.attrs.end() && transposes->second.As<bool>() ? 0 : 1;
}

// For each variable, the axis on which all of its readers agree.
std::map<std::string, int> AxesOfOutputs(const Program& program) {
  std::map<std::string, int> axes;
  for (const Block& block : program.blocks) {
    for (const OpDesc& op : block.ops) {
      if (!op.SubBlocks().empty()) continue;  // it only lists what its body reads
      for (const auto& [slot, names] : op.inputs) {
        const int axis = AxisOfOutputs(op, slot);
        for (const std::string& name : names) {
          int& agreed = axes.try_emplace(name, axis).first->second;
          if (agreed != axis) agreed = kNoAxis;
        }
      }
    }
  }
  return axes;
}

bool SuitsInt8(const DenseTensor& tensor, int axis) {
  constexpr int64_t kFewestInputs = 16;  // or the scales would take much of the saving
  return tensor.dtype() == DataType::kFloat32 && tensor.rank() == 2 && axis != kNoAxis &&
         tensor.dims()[axis] > 1 && tensor.dims()[1 - axis] >= kFewestInputs &&
         std::ranges::all_of(std::span(tensor.data<float>(), tensor.numel()),
                             [](float value) { return std::isfinite(value); });
}

// The levels, and scales that broadcast to them. Each output's largest weight gets level 127.
std::pair<DenseTensor, DenseTensor> ToInt8(const DenseTensor& matrix, int axis) {
  const int64_t rows = matrix.dims()[0], columns = matrix.dims()[1];
  const float* weights = matrix.data<float>();
  DenseTensor levels, scales;
  int8_t* level = levels.mutable_data<int8_t>(matrix.dims());
  float* scale = scales.mutable_data<float>(axis == 0 ? DDim{rows, 1} : DDim{columns});
  const auto scale_of = [&](int64_t i) -> float& {
    return scale[axis == 0 ? i / columns : i % columns];
  };
  std::fill_n(scale, scales.numel(), std::numeric_limits<float>::min());
  for (int64_t i = 0; i < matrix.numel(); ++i) {
    scale_of(i) = std::max(scale_of(i), std::abs(weights[i]) / 127);
  }
  for (int64_t i = 0; i < matrix.numel(); ++i) {
    level[i] = static_cast<int8_t>(std::lrint(weights[i] / scale_of(i)));
  }
  return {std::move(levels), std::move(scales)};
}

}  // namespace

void StoreAsHalves(Model& model) {
  Widenings widenings(model);
  for (const std::string& name : ConstantWeights(model)) {
    const DenseTensor& weight = model.weights.at(name);
    if (!SuitsHalf(weight)) continue;
    widenings.Replace(
        name, widenings.AddWeight(name + ".fp16", TransDataType(weight, DataType::kFloat16)));
  }
  widenings.Finish();
}

int StoreAsInt8(Model& model) {
  const std::map<std::string, int> axes = AxesOfOutputs(model.program);
  Widenings widenings(model);
  int count = 0;
  for (const std::string& name : ConstantWeights(model)) {
    const auto axis = axes.find(name);
    if (axis == axes.end() || !SuitsInt8(model.weights.at(name), axis->second)) continue;
    auto [levels, scales] = ToInt8(model.weights.at(name), axis->second);
    widenings.Replace(name, widenings.AddWeight(name + ".int8", std::move(levels)),
                      widenings.AddWeight(name + ".scale", std::move(scales)));
    ++count;
  }
  widenings.Finish();
  return count;
}

}  // namespace scull
