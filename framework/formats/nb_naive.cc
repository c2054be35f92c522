// The "naive buffer" of meta version 0. It has no tags: every field is always there, in order.

#include "framework/formats/nb_sections.h"

namespace scull::nb {
namespace {

// Above FP64, this format numbers types in an order of its own.
int PaddleTypeNumber(int32_t naive) {
  constexpr int kNumbers[] = {0, 1, 2,  3,  4,  5,  6,  19, 20, 21, 7,
                              8, 9, 10, 11, 12, 13, 14, 15, 17, 18};
  SCULL_ENFORCE(naive >= 0 && naive < std::ssize(kNumbers), "there is no type ", naive);
  return kNumbers[naive];
}

// Every item of a list takes bytes, so a false count fails as soon as they run out.
class NaiveReader : public Cursor {
 public:
  using Cursor::Cursor;

  Program ReadProgram() {
    Program program{.blocks = {}};
    for (uint64_t left = Count(); left > 0; --left) program.blocks.push_back(ReadBlock());
    Number<int64_t>();  // the version, which is junk in some files
    ExpectEnd();
    return program;
  }

  NamedTensors ReadWeights() {
    NamedTensors weights;
    for (uint64_t left = Count(); left > 0; --left) {
      const std::string name = Text();
      Number<uint32_t>();  // version
      Count();             // of the LoD levels, which the next list repeats
      for (uint64_t levels = Count(); levels > 0; --levels) List(sizeof(uint64_t));
      Number<uint32_t>();  // version
      const int data_type = PaddleTypeNumber(Number<int32_t>());
      const std::string_view dims = List(sizeof(int64_t));
      AddWeight(name, data_type, dims, List(1), weights);
    }
    ExpectEnd();
    return weights;
  }

 private:
  uint64_t Count() { return Number<uint64_t>(); }

  std::string_view List(size_t item_size) {
    const uint64_t count = Count();
    return Bytes(count > UINT64_MAX / item_size ? UINT64_MAX : count * item_size);
  }

  std::string Text() { return std::string(List(1)); }

  std::vector<std::string> Texts() {
    std::vector<std::string> texts;
    for (uint64_t left = Count(); left > 0; --left) texts.push_back(Text());
    return texts;
  }

  void SkipTensorDesc(bool has_lod_level) {
    Number<int32_t>();
    List(sizeof(int64_t));
    if (has_lod_level) Number<int32_t>();
  }

  // The converter fills in no dtype or dims, and may declare a name twice.
  void ReadVariable(Block& block) {
    VarDesc& var = block.vars[Text()];
    var.kind = static_cast<VarKind>(PaddleTypeNumber(Number<int32_t>()));
    for (const bool has_lod_level : {false, true, true}) SkipTensorDesc(has_lod_level);
    for (uint64_t left = Count(); left > 0; --left) SkipTensorDesc(true);
    List(sizeof(int32_t));
    var.persistable |= Number<uint8_t>() != 0;
  }

  VariableNameMap ReadSlots() {
    VariableNameMap slots;
    for (uint64_t left = Count(); left > 0; --left) {
      const std::string slot = Text();
      slots[slot] = Texts();
    }
    return slots;
  }

  // A value of every type is stored, in the order of their numbers.
  Attribute ReadValue() {
    using enum AttrType;
    const auto type = Number<int32_t>();
    Attribute values[] = {Number<int32_t>(),
                          Number<float>(),
                          Text(),
                          ListOf(kInts, List(sizeof(int32_t))),
                          ListOf(kFloats, List(sizeof(float))),
                          Texts(),
                          Number<uint8_t>() != 0,
                          ListOf(kBools, List(1)),
                          BlockIndex{Number<int32_t>()},
                          Number<int64_t>(),
                          ListOf(kBlocks, List(sizeof(int32_t))),
                          ListOf(kLongs, List(sizeof(int64_t)))};
    return type >= 0 && type < std::ssize(values) ? std::move(values[type]) : Attribute();
  }

  OpDesc ReadOp() {
    OpDesc op{Text(), ReadSlots(), ReadSlots()};
    for (uint64_t left = Count(); left > 0; --left) {
      const std::string name = Text();
      op.attrs[name] = ReadValue();
    }
    op.is_target = Number<uint8_t>() != 0;
    return op;
  }

  Block ReadBlock() {
    Number<int32_t>();  // its index
    Block block{.parent = Number<int32_t>()};
    for (uint64_t left = Count(); left > 0; --left) ReadVariable(block);
    for (uint64_t left = Count(); left > 0; --left) block.ops.push_back(ReadOp());
    Number<int32_t>();  // the forward block, for training
    return block;
  }
};

}  // namespace

Program ReadNaiveProgram(std::string_view bytes) { return NaiveReader(bytes).ReadProgram(); }
NamedTensors ReadNaiveWeights(std::string_view bytes) { return NaiveReader(bytes).ReadWeights(); }

}  // namespace scull::nb
