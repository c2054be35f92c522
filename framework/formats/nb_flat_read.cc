// Reading the FlatBuffers of meta versions 1 and 2.

#include <algorithm>

#include "framework/formats/nb_sections.h"
#include "proto/scull_nb_generated.h"

namespace scull::nb {
namespace {

namespace fb = flatbuffers;

// One verified buffer.
class FlatReader {
 public:
  // Buffers lie anywhere in the file, and FlatBuffers needs them aligned.
  explicit FlatReader(std::string_view bytes)
      : aligned_(bytes.size() / sizeof(uint64_t) + 1),
        size_(bytes.size()),
        budget_(kMostRepeats * bytes.size()) {
    std::ranges::copy(bytes, reinterpret_cast<char*>(aligned_.data()));
  }

  Program ReadProgram() {
    const auto& root = Root<wire::Program>("program");
    Program program{.blocks = {}, .version = root.version() ? root.version()->version() : 0};
    ForEach(root.blocks(),
            [&](const wire::Block& block) { program.blocks.push_back(Read(block)); });
    return program;
  }

  void ReadWeights(NamedTensors& weights) {
    ForEach(Root<wire::Params>("weights").params(),
            [&](const wire::Param& param) { Read(param, weights); });
  }

  void ReadWeight(NamedTensors& weights) { Read(Root<wire::Param>("weight"), weights); }

 private:
  // Many offsets may lead to one object, so a small buffer could stand for a huge model.
  static constexpr size_t kMostRepeats = 16;

  template <typename Table>
  const Table& Root(const char* what) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(aligned_.data());
    const auto most_tables = static_cast<fb::uoffset_t>(size_);
    SCULL_ENFORCE(size_ >= 8 && size_ < FLATBUFFERS_MAX_BUFFER_SIZE &&
                      fb::Verifier(bytes, size_, 16, most_tables).VerifyBuffer<Table>(nullptr),
                  "the FlatBuffer of its ", what, " is cut short or damaged", kGetItAgain);
    return *fb::GetRoot<Table>(bytes);
  }

  void Spend(size_t bytes) {
    SCULL_ENFORCE(bytes <= budget_, "a FlatBuffer repeats its parts too often");
    budget_ -= bytes;
  }

  template <typename Vector>
  std::string_view BytesOf(const Vector* vector) {
    if (!vector) return {};
    const size_t size = vector->size() * sizeof(*vector->data());
    Spend(size);
    return {reinterpret_cast<const char*>(vector->Data()), size};
  }

  std::string Text(const fb::String* text) { return std::string(BytesOf(text)); }

  template <typename Vector, typename Visitor>
  void ForEach(const Vector* vector, const Visitor& visit) {
    if (!vector) return;
    Spend(vector->size() * size_t{16});
    for (const auto* item : *vector) visit(*item);
  }

  std::vector<std::string> Texts(const fb::Vector<fb::Offset<fb::String>>* texts) {
    std::vector<std::string> list;
    ForEach(texts, [&](const fb::String& text) { list.push_back(Text(&text)); });
    return list;
  }

  Attribute Read(const wire::Attr& attr) {
    using enum AttrType;
    switch (const auto type = static_cast<AttrType>(attr.type())) {
        // clang-format off
      case kInt:     return attr.i();
      case kFloat:   return attr.f();
      case kString:  return Text(attr.s());
      case kBool:    return attr.b();
      case kBlock:   return BlockIndex{attr.block_idx()};
      case kLong:    return attr.l();
      case kDouble:  return attr.float64();
      case kStrings: return Texts(attr.strings());
      case kInts:    return ListOf(type, BytesOf(attr.ints()));
      case kFloats:  return ListOf(type, BytesOf(attr.floats()));
      case kBools:   return ListOf(type, BytesOf(attr.bools()));
      case kBlocks:  return ListOf(type, BytesOf(attr.blocks_idx()));
      case kLongs:   return ListOf(type, BytesOf(attr.longs()));
      case kDoubles: return ListOf(type, BytesOf(attr.float64s()));
      default:       return {};
        // clang-format on
    }
  }

  OpDesc Read(const wire::Op& stored) {
    OpDesc op{.type = Text(stored.type()), .is_target = stored.is_target()};
    const auto read_slots = [&](const auto* from, VariableNameMap& to) {
      ForEach(from,
              [&](const wire::Slot& slot) { to[Text(slot.name())] = Texts(slot.arguments()); });
    };
    read_slots(stored.inputs(), op.inputs);
    read_slots(stored.outputs(), op.outputs);
    ForEach(stored.attrs(),
            [&](const wire::Attr& attr) { op.attrs[Text(attr.name())] = Read(attr); });
    return op;
  }

  VarDesc Read(const wire::Var& stored) {
    VarDesc var{.kind = static_cast<VarKind>(stored.type()->kind()),
                .persistable = stored.persistable()};
    const wire::LoDTensorDesc* dense = stored.type()->lod_tensor();
    if (!dense) return var;
    var.lod_level = dense->lod_level();
    // Where the converter knew no dims, the dtype is only its default.
    const std::string_view dims = BytesOf(dense->tensor()->dims());
    if (dims.empty()) return var;
    var.dims = ListOf(AttrType::kLongs, dims).As<LongList>();
    const int number = dense->tensor()->data_type();
    for (const DataType dtype : AllDataTypes()) {
      if (static_cast<int>(dtype) == number) var.dtype = dtype;
    }
    return var;
  }

  Block Read(const wire::Block& stored) {
    Block block{.parent = stored.parent_idx()};
    ForEach(stored.vars(), [&](const wire::Var& var) { block.vars[Text(var.name())] = Read(var); });
    ForEach(stored.ops(), [&](const wire::Op& op) { block.ops.push_back(Read(op)); });
    return block;
  }

  void Read(const wire::Param& param, NamedTensors& weights) {
    const std::string name = Text(param.name());
    const wire::ParamTensor* tensor = param.tensor();
    SCULL_ENFORCE(param.kind() == 1 && tensor, "weight '", name, "' is not a tensor");
    AddWeight(name, tensor->data_type(), BytesOf(tensor->dims()), BytesOf(tensor->data()), weights);
  }

  std::vector<uint64_t> aligned_;
  size_t size_;
  size_t budget_;  // bytes that may still be copied out
};

}  // namespace

Program ReadFlatProgram(std::string_view bytes) { return FlatReader(bytes).ReadProgram(); }

NamedTensors ReadFlatWeights(std::string_view bytes) {
  NamedTensors weights;
  FlatReader(bytes).ReadWeights(weights);
  return weights;
}

void ReadFlatWeight(std::string_view bytes, NamedTensors& weights) {
  FlatReader(bytes).ReadWeight(weights);
}

}  // namespace scull::nb
