#include "ops/import/packed_weights.h"

#include <algorithm>

namespace scull {
namespace {

constexpr std::string_view kScaleSuffix = "_quant_scale";

// Paddle-Lite's converter names the copy of a weight for another device or precision after it.
std::string OriginalOf(const std::string& name) {
  size_t end = name.size();
  for (const char* suffix : {"/target_trans", "/precision_trans", "/layout_trans"}) {
    end = std::min(end, name.find(suffix));
  }
  return name.substr(0, end);
}

}  // namespace

PackedWeights::PackedWeights(Program& program) {
  for (int block = 0; block < std::ssize(program.blocks); ++block) {
    BlockWriter out(program, block, "sparse");
    out.Rewrite([&](OpDesc op) {
      if (op.type == "sparse_conv2d") {
        const auto filter = sparse_.try_emplace(op.Input("NonZeroWeights"), program, op).first;
        op = filter->second.DenseConvolution(out, std::move(op));
      }
      TakeScales(program, block, op);
      FindNarrowedLevels(op);
      out.Emit(std::move(op));
    });
  }
  for (Block& block : program.blocks) {
    for (auto& [name, var] : block.vars) {
      if (var.persistable && scaled_.contains(name)) var.dtype = DataType::kFloat32;
    }
  }
}

// Whatever the op does with a matrix, the quantisers give each column a scale.
void PackedWeights::TakeScales(const Program& program, int block, OpDesc& op) {
  const auto is_scale = [](const auto& attr) { return attr.first.ends_with(kScaleSuffix); };
  if (std::ranges::none_of(op.attrs, is_scale)) return;
  for (const std::string& input : op.InputNames()) {
    const std::string original = OriginalOf(input);
    const auto values = AttrOr(op, StrCat(original, kScaleSuffix),
                               AttrOr<FloatList>(op, StrCat(input, kScaleSuffix)));
    if (values.empty()) continue;
    const VarDesc* var = program.FindVar(block, original);
    Scales& scales = scaled_[var && var->persistable ? original : input];
    // WeightQuantization quantises a shared weight again for each op, and then finds scales of 1.
    if (std::ranges::all_of(scales.values, [](float scale) { return scale == 1; })) {
      scales = {values, op.type == "conv2d" || op.type == "depthwise_conv2d"};
    }
  }
  std::erase_if(op.attrs, is_scale);
  op.attrs.erase("quantize_weight_bits");
  op.attrs.erase("quantization_type");
}

// ConvertToInt8Pass stores the levels of a frozen weight as NAME.int8. A later op scales the
// result.
void PackedWeights::FindNarrowedLevels(const OpDesc& op) {
  const bool multiplies =
      op.type == "mul" || op.type.starts_with("matmul") || op.inputs.contains("Filter");
  if (!multiplies || AttrOr<bool>(op, "enable_int8")) return;
  for (const char* slot : {"Filter", "X", "Y"}) {
    for (const std::string& name : op.Inputs(slot)) {
      if (name.ends_with(".int8")) scaled_.try_emplace(name, Scales{{1}, true});
    }
  }
}

DenseTensor PackedWeights::Rescale(const DenseTensor& integers, const Scales& scales) {
  const DDim& dims = integers.dims();
  const int64_t count = std::ssize(scales.values);
  int64_t run = integers.numel();  // of elements with one scale
  if (count > 1) {
    const int axis = scales.by_first_axis || dims.size() < 2 ? 0 : 1;
    SCULL_ENFORCE_EQ(count, dims.at(axis), "number of its scales");
    run = dims.Product(axis + 1, dims.size());
  }
  DenseTensor reals = TransDataType(integers, DataType::kFloat32);
  auto* elements = reals.data<float>();
  for (int64_t first = 0; first < reals.numel(); first += run) {
    const float scale = scales.values[first / run % count];
    for (float& element : std::span(elements + first, run)) element *= scale;
  }
  return reals;
}

void PackedWeights::Unpack(NamedTensors& weights) const {
  for (auto& [name, weight] : weights) {
    const auto scales = scaled_.find(name);
    if (scales == scaled_.end() || IsFloatingPoint(weight.dtype())) continue;
    try {
      weight = Rescale(weight, scales->second);
    } catch (...) {
      RethrowWithContext(StrCat("quantised weight '", name, "': "));
    }
  }
  for (const auto& [name, filter] : sparse_) {
    try {
      filter.Unpack(weights);
    } catch (...) {
      RethrowWithContext(StrCat("sparse weight '", name, "': "));
    }
  }
}

}  // namespace scull
