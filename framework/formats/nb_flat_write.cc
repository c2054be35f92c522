// Writing the FlatBuffers of meta version 2.

#include <algorithm>

#include "framework/formats/nb_sections.h"
#include "proto/scull_nb_generated.h"

namespace scull::nb {
namespace {

namespace fb = flatbuffers;
using enum AttrType;

// The format has no number of either kind, and stores a reference to a block as an int.
AttrType StoredType(const Attribute& value) {
  if (value.type() == kBlock) return kInt;
  if (value.type() != kScalar && value.type() != kScalars) return value.type();
  const auto is_whole = [](const Scalar& number) { return number.kind <= Scalar::Kind::kInteger; };
  const bool is_list = IsList(value.type());
  if (std::ranges::all_of(value.numbers(), is_whole)) return is_list ? kLongs : kLong;
  return is_list ? kDoubles : kDouble;
}

class FlatWriter {
 public:
  std::string WriteProgram(const Program& program) {
    std::vector<fb::Offset<wire::Block>> blocks;
    for (const Block& block : program.blocks) blocks.push_back(Write(block, std::ssize(blocks)));
    return Finish(
        wire::CreateProgramDirect(out_, &blocks, wire::CreateVersion(out_, program.version)));
  }

  std::string WriteWeight(const std::string& name, const DenseTensor& tensor) {
    constexpr size_t kLargest = FLATBUFFERS_MAX_BUFFER_SIZE - 1024;
    SCULL_ENFORCE_LE(tensor.bytes() + name.size(), kLargest, "bytes in weight '", name, "'");
    const DenseTensor host = detail::OnHost(tensor);
    const auto data = out_.CreateVector(static_cast<const int8_t*>(host.raw_data()), host.bytes());
    const auto dims = out_.CreateVector(vectorize(host.dims()));
    const auto stored =
        wire::CreateParamTensor(out_, 0, 0, dims, static_cast<int>(host.dtype()), data);
    return Finish(wire::CreateParam(out_, out_.CreateString(name), 1, stored));
  }

 private:
  template <typename Table>
  std::string Finish(fb::Offset<Table> root) {
    out_.Finish(root);
    return {reinterpret_cast<const char*>(out_.GetBufferPointer()), out_.GetSize()};
  }

  // The value's elements if it is of this type, and else nothing.
  template <typename T>
  fb::Offset<fb::Vector<T>> ListIf(AttrType type, const Attribute& value) {
    if (StoredType(value) != type) return 0;
    std::vector<T> elements;
    for (const Scalar& number : value.numbers()) elements.push_back(number.To<T>());
    return out_.CreateVector(elements);
  }

  fb::Offset<wire::Attr> Write(const std::string& name, const Attribute& value) {
    const AttrType type = StoredType(value);
    const Scalar number = IsList(type) || type == kString ? Scalar() : value.numbers().at(0);
    const auto if_type = [&](AttrType wanted) { return type == wanted ? number : Scalar(); };
    const auto stored_name = out_.CreateString(name);
    const auto text = type == kString ? out_.CreateString(value.strings().at(0)) : 0;
    const auto texts = type == kStrings ? out_.CreateVectorOfStrings(value.strings()) : 0;
    return wire::CreateAttr(out_, stored_name, static_cast<int>(type), if_type(kInt).To<int>(),
                            if_type(kFloat).To<float>(), text, ListIf<int32_t>(kInts, value),
                            ListIf<float>(kFloats, value), texts, if_type(kBool).To<bool>(),
                            ListIf<uint8_t>(kBools, value), 0, if_type(kLong).To<int64_t>(),
                            ListIf<int32_t>(kBlocks, value), ListIf<int64_t>(kLongs, value),
                            if_type(kDouble).To<double>(), ListIf<double>(kDoubles, value));
  }

  auto Write(const VariableNameMap& slots) {
    std::vector<fb::Offset<wire::Slot>> stored;
    for (const auto& [slot, names] : slots) {
      const auto arguments = out_.CreateVectorOfStrings(names);
      stored.push_back(wire::CreateSlot(out_, out_.CreateString(slot), arguments));
    }
    return out_.CreateVector(stored);
  }

  fb::Offset<wire::Op> Write(const OpDesc& op) {
    VariableNameMap inputs = op.inputs;
    std::vector<fb::Offset<wire::Attr>> attrs;
    for (const auto& [name, value] : op.attrs) {
      if (value.type() == kVar || value.type() == kVars) {
        inputs[name] = value.strings();  // which means the same to us
      } else if (value.type() != kUnknown) {
        attrs.push_back(Write(name, value));
      }
    }
    const auto type = out_.CreateString(op.type);
    const auto stored_inputs = Write(inputs);
    const auto outputs = Write(op.outputs);
    return wire::CreateOp(out_, type, stored_inputs, outputs, out_.CreateVector(attrs),
                          op.is_target);
  }

  fb::Offset<wire::Var> Write(const std::string& name, const VarDesc& var) {
    const auto dims = out_.CreateVector(var.dims.value_or(LongList()));
    const auto tensor = wire::CreateTensorDesc(out_, static_cast<int>(var.dtype), dims);
    const auto dense = wire::CreateLoDTensorDesc(out_, tensor, var.lod_level);
    const auto type = wire::CreateVarType(out_, static_cast<int>(var.kind), 0, dense);
    return wire::CreateVar(out_, out_.CreateString(name), type, var.persistable);
  }

  fb::Offset<wire::Block> Write(const Block& block, int64_t index) {
    std::vector<fb::Offset<wire::Var>> vars;
    std::vector<fb::Offset<wire::Op>> ops;
    for (const auto& [name, var] : block.vars) vars.push_back(Write(name, var));
    for (const OpDesc& op : block.ops) ops.push_back(Write(op));
    return wire::CreateBlockDirect(out_, static_cast<int>(index), std::max(block.parent, 0), &vars,
                                   &ops);
  }

  fb::FlatBufferBuilder out_;
};

}  // namespace

std::string WriteFlatProgram(const Program& program) { return FlatWriter().WriteProgram(program); }

std::string WriteFlatWeight(const std::string& name, const DenseTensor& tensor) {
  return FlatWriter().WriteWeight(name, tensor);
}

}  // namespace scull::nb
