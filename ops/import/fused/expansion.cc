#include "ops/import/fused/expansion.h"

#include <algorithm>

#include "framework/registry/op_registry.h"

namespace scull {
namespace {

bool IsHalfPrecision(DataType dtype) {
  return dtype == DataType::kFloat16 || dtype == DataType::kBFloat16;
}

}  // namespace

Expansion::Expansion(BlockWriter& out, const OpDesc& op, const NameSet& read)
    : out_(out), op_(op), read_(read) {
  const OpSchema& schema = OpRegistry::Schema(op.type);
  if (!schema.kernel_type_from.empty()) {
    dtype_ = Declared(schema.kernel_type_from).dtype;
  } else if (!schema.inputs.empty()) {
    dtype_ = Declared(schema.inputs.front().name).dtype;
  }
}

bool Expansion::IsRead(std::string_view output) const {
  return !op_.Outputs(output).empty() && read_.contains(op_.Output(output));
}

const VarDesc& Expansion::DeclarationOf(const std::string& variable) const {
  static const VarDesc* const kUndeclared = new VarDesc;
  const VarDesc* declared = out_.Find(variable);
  return declared ? *declared : *kUndeclared;
}

const VarDesc& Expansion::Declared(std::string_view input) const {
  return DeclarationOf(Has(input) ? op_.Inputs(input).front() : "");
}

Operand Expansion::In(std::string_view slot, size_t index) {
  const std::vector<std::string>& names = op_.Inputs(slot);
  if (names.empty()) return {};
  SCULL_ENFORCE(index < names.size(), "input '", slot, "' has only ", names.size(), " variables");
  const std::string& name = names[index];
  return IsHalfPrecision(DeclarationOf(name).dtype) ? Cast(name, DataType::kFloat32) : name;
}

std::vector<Operand> Expansion::AllIn(std::string_view slot) {
  std::vector<Operand> all(op_.Inputs(slot).size());
  for (size_t i = 0; i < all.size(); ++i) all[i] = In(slot, i);
  return all;
}

void Expansion::Out(std::string_view slot, const Operand& value) {
  if (!op_.Outputs(slot).empty()) Store(op_.Output(slot), value);
}

void Expansion::Store(const std::string& variable, const Operand& value) {
  StoreAsIs(variable, IsHalfPrecision(dtype_) ? Cast(value, dtype_) : value);
}

void Expansion::StoreAsIs(const std::string& variable, const Operand& value) {
  out_.Emit({"assign", {{"X", {value}}}, {{"Out", {variable}}}});
}

void Expansion::Require(const Operand& condition, const std::string& otherwise) {
  out_.Emit({"assert",
             {{"Cond", {Unary("reduce_all", condition, "reduce_all", true)}}},
             {},
             {{"message", StrCat(op_.type, ": ", otherwise)}}});
}

Operand Expansion::Apply(const char* type,
                         std::initializer_list<std::pair<const char*, Operand>> inputs,
                         AttributeMap attrs, const char* output) {
  OpDesc op{.type = type, .attrs = std::move(attrs)};
  for (const auto& [slot, operand] : inputs) {
    if (!operand.empty()) op.inputs[slot].push_back(operand);
  }
  return Apply(std::move(op), output);
}

Operand Expansion::Apply(OpDesc op, const std::string& output) {
  return ApplyForMany(std::move(op), {output.c_str()}).front();
}

std::vector<Operand> Expansion::ApplyForMany(OpDesc op,
                                             std::initializer_list<const char*> outputs) {
  std::vector<Operand> results;
  for (const char* slot : outputs) {
    op.outputs[slot] = {results.emplace_back(out_.NewVariable(DataType::kUndefined))};
  }
  out_.Emit(std::move(op));
  return results;
}

Operand Expansion::Unary(const char* type, const Operand& x) { return Apply(type, {{"X", x}}); }

Operand Expansion::Unary(const char* type, const Operand& x, const char* attr,
                         const Attribute& value) {
  return Apply(type, {{"X", x}}, {{attr, value}});
}

Operand Expansion::Binary(const char* type, const Operand& x, const Operand& y) {
  return Apply(type, {{"X", x}, {"Y", y}});
}

Operand Expansion::Constant(double value, DataType dtype) {
  return Apply("fill_constant", {},
               {{"shape", LongList{1}}, {"value", static_cast<float>(value)}, {"dtype", dtype}});
}

Operand Expansion::Cast(const Operand& x, DataType dtype) {
  const DataType from = DeclarationOf(x).dtype;
  return Apply("cast", {{"X", x}}, {{"in_dtype", from}, {"out_dtype", dtype}});
}

Operand Expansion::SizeOf(const Operand& x, int axis) {
  return Slice(Apply("shape", {{"Input", x}}), 0, axis, axis == -1 ? INT32_MAX : axis + 1);
}

Operand Expansion::AsTensor(const Extent& extent) {
  return extent.computed.empty() ? Constant(extent.known, DataType::kInt32) : extent.computed;
}

Operand Expansion::Range(const Extent& end) {
  return Apply("range", {{"Start", AsTensor(0)}, {"End", AsTensor(end)}, {"Step", AsTensor(1)}});
}

Operand Expansion::Reshape(const Operand& x, std::initializer_list<Extent> shape) {
  if (std::ranges::all_of(shape, &Operand::empty, &Extent::computed)) {
    IntList sizes;
    for (const Extent& size : shape) sizes.push_back(size.known);
    return Unary("reshape2", x, "shape", sizes);
  }
  OpDesc op{"reshape2", {{"X", {x}}}};
  for (const Extent& size : shape) op.inputs["ShapeTensor"].push_back(AsTensor(size));
  return Apply(std::move(op));
}

Operand Expansion::Flatten(const Operand& x, int first_axis, int last_axis) {
  return Apply("flatten_contiguous_range", {{"X", x}},
               {{"start_axis", first_axis}, {"stop_axis", last_axis}});
}

Operand Expansion::Transpose(const Operand& x, const IntList& axes) {
  return Unary("transpose2", x, "axis", axes);
}

Operand Expansion::Slice(const Operand& x, int axis, const Extent& start, const Extent& end) {
  return Apply(
      "slice",
      {{"Input", x}, {"StartsTensorList", start.computed}, {"EndsTensorList", end.computed}},
      {{"axes", IntList{axis}}, {"starts", IntList{start.known}}, {"ends", IntList{end.known}}});
}

Operand Expansion::Pick(const Operand& x, int index) {
  return Unary("squeeze2", Slice(x, 0, index, index + 1), "axes", IntList{0});
}

std::vector<Operand> Expansion::Split(const Operand& x, int axis, int count,
                                      const IntList& sections) {
  std::vector<Operand> parts(count);
  for (Operand& part : parts) part = out_.NewVariable(DataType::kUndefined);
  out_.Emit({"split",
             {{"X", {x}}},
             {{"Out", parts}},
             {{"axis", axis}, {"num", sections.empty() ? count : 0}, {"sections", sections}}});
  return parts;
}

Operand Expansion::Concat(std::vector<Operand> parts, int axis) {
  return Apply({"concat", {{"X", std::move(parts)}}, {}, {{"axis", axis}}});
}

Operand Expansion::Where(const Operand& condition, const Operand& x, const Operand& y) {
  return Apply("where", {{"Condition", condition}, {"X", x}, {"Y", y}});
}

Operand Expansion::FullLike(const Operand& x, float value) {
  return Unary("fill_any_like", x, "value", value);
}

Operand Expansion::Add(const Operand& x, const Operand& y) {
  if (x.empty() || y.empty()) return x + y;
  return Binary("elementwise_add", x, y);
}

Operand Expansion::Scale(const Operand& x, float factor) {
  return factor == 1 ? x : Unary("scale", x, "scale", factor);
}

Operand Expansion::Dropout(const Operand& x, const char* rate_attr, const char* mode_attr) {
  if (Attr<std::string_view>(mode_attr) == "upscale_in_train") return x;
  return Scale(x, 1 - Attr<float>(rate_attr));
}

Operand Expansion::Linear(const Operand& x, const Operand& weight, const Operand& bias,
                          bool transposed) {
  const Operand product = Apply("matmul_v2", {{"X", x}, {"Y", weight}}, {{"trans_y", transposed}});
  return bias.empty() ? product : Add(product, Reshape(bias, {-1}));
}

Operand Expansion::LayerNorm(const Operand& x, const Operand& scale, const Operand& bias,
                             float epsilon, int first_axis) {
  return Apply("layer_norm", {{"X", x}, {"Scale", scale}, {"Bias", bias}},
               {{"epsilon", epsilon}, {"begin_norm_axis", first_axis}}, "Y");
}

Operand Expansion::RmsNorm(const Operand& x, const Operand& scale, const Operand& bias,
                           float epsilon) {
  return Apply("rms_norm", {{"X", x}, {"Scale", scale}, {"Bias", bias}}, {{"epsilon", epsilon}},
               "Y");
}

Operand Expansion::Activate(const Operand& x, std::string_view name) {
  if (name.empty() || name == "identity" || name == "none") return x;
  for (const char* type : {"relu", "relu6", "gelu", "sigmoid", "tanh", "swish"}) {
    if (name == type) return Unary(type, x);
  }
  if (name != "geglu" && name != "swiglu") {
    Fail(StatusCode::kUnimplemented, "there is no fused activation '", name, "'");
  }
  const std::vector<Operand> halves = Split(x, -1, 2);
  return Binary("elementwise_mul", Unary(name == "geglu" ? "gelu" : "silu", halves[0]), halves[1]);
}

}  // namespace scull
