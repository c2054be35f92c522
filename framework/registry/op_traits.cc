#include "framework/registry/op_traits.h"

#include <algorithm>

namespace scull {
namespace {

constexpr int kUnknownRank = ValueType::kUnknownRank;

const AttrSpec* FindAttr(const OpSchema& schema, std::string_view name) {
  const auto found = std::ranges::find(schema.attrs, name, &AttrSpec::name);
  return found == schema.attrs.end() ? nullptr : &*found;
}

int WidestRank(const OpSchema& schema, const TypeContext& context) {
  int widest = 0;
  for (const SlotSpec& slot : schema.inputs) {
    if (slot.use == SlotUse::kShapeOnly) continue;
    for (size_t i = 0; i < context.op().Inputs(slot.name).size(); ++i) {
      const int rank = context.Input(slot.name, i).rank;
      if (rank < 0) return kUnknownRank;
      widest = std::max(widest, rank);
    }
  }
  return widest;
}

}  // namespace

ValueType TypeContext::Input(std::string_view slot, size_t index) const {
  const std::vector<std::string>& names = op_.Inputs(slot);
  return index < names.size() ? lookup_(names[index]) : ValueType();
}

const Attribute* TypeContext::FixedAttr(std::string_view name) const {
  const AttrSpec* spec = FindAttr(schema_, name);
  const auto found = op_.attrs.find(name);
  return !spec || found == op_.attrs.end() || OpSchema::TensorSlot(op_, *spec) ? nullptr
                                                                               : &found->second;
}

int TypeContext::LengthOf(std::string_view attr) const {
  if (const Attribute* list = FixedAttr(attr)) return static_cast<int>(list->As<Ints>().size());
  const AttrSpec* spec = FindAttr(schema_, attr);
  const std::string* slot = spec ? OpSchema::TensorSlot(op_, *spec) : nullptr;
  // Each of several tensors is one number, but a lone one may be the whole list.
  const int count = slot ? static_cast<int>(op_.Inputs(*slot).size()) : 0;
  return count > 1 ? count : kUnknownRank;
}

DataType TypeFrom(const OpSchema& schema, std::string_view source, const TypeContext& context) {
  if (FindAttr(schema, source)) {
    const Attribute* given = context.FixedAttr(source);
    if (!given) return DataType::kUndefined;
    if (given->As<DataType>() != DataType::kUndefined) return given->As<DataType>();
  } else if (!context.op().Inputs(source).empty()) {
    return context.Input(source).dtype;
  }
  for (const SlotSpec& slot : schema.inputs) {
    if (!context.op().Inputs(slot.name).empty()) return context.Input(slot.name).dtype;
  }
  return DataType::kFloat32;
}

ValueType Common(ValueType a, ValueType b) {
  if (a.dtype == kNoElements) a.dtype = b.dtype;
  if (b.dtype == kNoElements) b.dtype = a.dtype;
  return {a.dtype == b.dtype ? a.dtype : DataType::kUndefined,
          a.rank == b.rank ? a.rank : kUnknownRank};
}

ValueType InferType(const OpSchema& schema, const OpTraits& traits, const SlotSpec& output,
                    const TypeContext& context) {
  const auto declared = traits.outputs.find(output.name);
  const auto [dtype, rank] =
      declared == traits.outputs.end() ? detail::OutputTraits() : declared->second;
  const bool is_elementwise = &output == schema.outputs.data() && traits.elementwise(context.op());
  // A rule that names no dtype gives the kernel's. Only our own ops are known to say when theirs
  // does.
  const bool follows_kernel = is_elementwise || (traits.is_built_in && schema.shape_rule &&
                                                 output.use != SlotUse::kVariable);
  ValueType type{dtype.value, rank.value};
  if (traits.foreign) {
    type.dtype = traits.foreign->OutputType(&output - schema.outputs.data(), context);
  } else if (dtype.function) {
    type.dtype = dtype.function(context);
  } else if (dtype.source) {
    type.dtype = TypeFrom(schema, dtype.source, context);
  } else if (type.dtype == DataType::kUndefined && follows_kernel) {
    type.dtype = TypeFrom(schema, schema.kernel_type_from, context);
  }
  if (rank.function) {
    type.rank = rank.function(context);
  } else if (rank.source) {
    const int base = FindAttr(schema, rank.source) ? context.LengthOf(rank.source)
                                                   : context.Input(rank.source).rank;
    type.rank = base < 0 ? kUnknownRank : base + rank.value;
  } else if (type.rank < 0 && is_elementwise) {
    type.rank = WidestRank(schema, context);
  }
  if (type.rank < 0 || type.rank > DDim::kMaxRank) type.rank = kUnknownRank;
  return type;
}

}  // namespace scull
