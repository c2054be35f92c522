#include "framework/formats/nb.h"

#include <cstring>
#include <limits>
#include <random>

#include "api/predictor.h"
#include "ops/import/lite.h"
#include "tests/testing.h"

namespace scull {
namespace {

template <typename T>
std::string Raw(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

std::string Header(uint16_t meta_version, const std::string& program) {
  return Raw(meta_version) + std::string("v2.6\0junk and so", 16) + Raw<uint64_t>(program.size()) +
         program;
}

// Meta version 0, spelled out field by field.
namespace naive {

std::string Text(const std::string& text) { return Raw<uint64_t>(text.size()) + text; }

std::string List(const std::vector<std::string>& items = {}) {
  std::string bytes = Raw<uint64_t>(items.size());
  for (const std::string& item : items) bytes += item;
  return bytes;
}

std::string Variable(const std::string& name, int32_t kind, bool persistable) {
  const std::string desc = Raw(0) + List();
  return Text(name) + Raw(kind) + desc + desc + Raw(0) + desc + Raw(0) + List() + List() +
         Raw(persistable);
}

std::string Slot(const std::string& name, const std::string& variable) {
  return Text(name) + List({Text(variable)});
}

// Every value is there, and only `type` says which is meant.
std::string Attr(const std::string& name, int32_t type, int32_t i = 0) {
  return Text(name) + Raw(type) + Raw(i) + Raw(0.5F) + Text("relu") + List({Raw(3), Raw(4)}) +
         List({Raw(1.5F)}) + List({Text("a"), Text("")}) + Raw(true) + List({Raw(false)}) + Raw(0) +
         Raw(int64_t{1} << 40) + List({Raw(0)}) + List({Raw(int64_t{-7})});
}

std::string Op(const std::string& type, const std::vector<std::string>& inputs,
               const std::string& output, const std::vector<std::string>& attrs) {
  return Text(type) + List(inputs) + List({Slot("Out", output)}) + List(attrs) + Raw(false);
}

// y = relu(x + w)
std::string ProgramBytes(std::vector<std::string> attrs = {}) {
  attrs.insert(attrs.end(), {Attr("act_type", 2), Attr("axis", 0, -1)});
  const std::string variables =
      List({Variable("feed", 12, true), Variable("fetch", 13, true), Variable("x", 10, false),
            Variable("x", 10, false), Variable("w", 10, true), Variable("y", 10, false)});
  const std::string ops =
      List({Op("feed", {Slot("X", "feed")}, "x", {Attr("col", 0)}),
            Op("fusion_elementwise_add_activation", {Slot("X", "x"), Slot("Y", "w")}, "y", attrs),
            Op("fetch", {Slot("X", "y")}, "fetch", {Attr("col", 0)})});
  return List({Raw(0) + Raw(0) + variables + ops + Raw(-1)}) + Raw(int64_t{-12345});
}

std::string WeightsBytes(int32_t dtype = 5, int64_t size = 2) {
  return List({Text("w") + Raw(0) + Raw(uint64_t{0}) + List() + Raw(0) + Raw(dtype) +
               List({Raw(size)}) + Text(Raw(1.0F) + Raw(-5.0F))});
}

}  // namespace naive

std::string Version0() { return Header(0, naive::ProgramBytes()) + naive::WeightsBytes(); }
std::string Version2() { return SerializeNb(ParseNb(Version0())); }

// A FlatBuffer of weights, laid out by hand, whose list names the one weight `repeats` times.
std::string FlatWeights(uint32_t repeats = 1) {
  const auto words = [](std::initializer_list<uint32_t> values) {
    std::string bytes;
    for (const uint32_t value : values) bytes += Raw(value);
    return bytes;
  };
  const auto vtable = [](std::initializer_list<uint16_t> values) {
    std::string bytes;
    for (const uint16_t value : values) bytes += Raw(value);
    return bytes;
  };
  std::string bytes = words({12}) +           // 0: the root's offset
                      vtable({6, 8, 4, 0}) +  // 4
                      words({8, 4}) +         // 12: the root
                      words({repeats});       // 20: its list
  for (uint32_t left = repeats; left > 0; --left) bytes += words({4 * left + 12});
  // From here on, offsets count from the end of the list.
  return bytes + vtable({12, 16, 0, 4, 8, 12}) +  // 0
         words({12, 12, 1, 28}) +                 // 12: name, tag, tensor
         words({1, 'w'}) +                        // 28
         vtable({14, 16, 0, 0, 4, 8, 12, 0}) +    // 36
         words({16, 16, 5, 20, 0}) +              // 52: dims, float32, data; padding
         words({1, 2, 0}) +                       // 72
         words({8}) + Raw(1.0F) + Raw(-5.0F);     // 84
}

std::string Version1(const std::string& weights = FlatWeights()) {
  const std::string newer = Version2();
  uint64_t size = 0;
  std::memcpy(&size, newer.data() + 18, sizeof(size));
  return Header(1, newer.substr(26, size)) + weights;
}

void CheckIsReluOfSum(Predictor predictor) {
  const auto& outputs = predictor.Run({{"x", MakeTensor<float>({2}, {2, 3})}});
  CHECK(ToVector<float>(outputs.at(0)) == std::vector<float>{3, 0});
}

TEST_CASE("every meta version runs, from memory and from a file") {
  const std::string bytes = GENERATE(Version0(), Version1(), Version2());
  CheckIsReluOfSum(Predictor::FromMemory(bytes));
  const testing::TempFolder folder;
  testing::Put(folder / "any_name.nb", bytes);
  CheckIsReluOfSum(Predictor(folder.path()));
}

TEST_CASE("the two-file form runs") {
  CheckIsReluOfSum(Predictor::FromMemory(naive::ProgramBytes(), naive::WeightsBytes()));
  CHECK_THROWS_WITH(Predictor::FromMemory(naive::ProgramBytes()), Says("param.nb"));

  const testing::TempFolder folder;
  testing::Put(folder / "__model__.nb", naive::ProgramBytes());
  CHECK_THROWS_WITH(Predictor(folder.path()), Says("param.nb"));
  testing::Put(folder / "param.nb", naive::WeightsBytes());
  CheckIsReluOfSum(Predictor(folder.path()));
  std::filesystem::rename(AsPath(folder / "param.nb"), AsPath(folder / "other"));
  CheckIsReluOfSum(Predictor(folder / "__model__.nb", {.params = folder / "other"}));
}

TEST_CASE("version 0 has type numbers of its own, and a value of each type in every attribute") {
  std::vector<std::string> attrs;
  for (int type = 0; type < 12; ++type)
    attrs.push_back(naive::Attr(StrCat("of_type_", type), type, 9));
  const Model model = ParseNb(Header(0, naive::ProgramBytes(attrs)) + naive::WeightsBytes(9, 8));
  const Block& block = model.program.blocks.at(0);
  CHECK(block.parent == -1);
  CHECK(block.vars.at("feed").kind == VarKind::kFeedList);
  CHECK(block.vars.at("x") == VarDesc{});
  CHECK(block.vars.at("w") ==
        VarDesc{.dtype = DataType::kInt8, .dims = LongList{8}, .persistable = true});

  const std::vector<Scalar> blocks{0};
  const Attribute values[] = {9,
                              0.5F,
                              "relu",
                              IntList{3, 4},
                              FloatList{1.5F},
                              std::vector<std::string>{"a", ""},
                              true,
                              std::vector<bool>{false},
                              BlockIndex{0},
                              int64_t{1} << 40,
                              Attribute(AttrType::kBlocks, blocks),
                              LongList{-7}};
  for (int type = 0; type < 12; ++type) {
    INFO(type);
    CHECK(block.ops.at(1).GetAttr(StrCat("of_type_", type)) == values[type]);
  }
}

TEST_CASE("a model is the same after it is written and read") {
  Model model;
  model.program.version = 2'006'002;
  model.program.AddFeed("x", 0);
  model.program.blocks[0].vars["x"] = {
      .dtype = DataType::kInt64, .dims = LongList{-1, 1}, .lod_level = 1};
  model.program.blocks[0].vars["array"] = {.kind = VarKind::kTensorArray};
  model.program.blocks[0].ops.push_back({"while",
                                         {{"X", {"x", "array"}}, {"Unused", {}}},
                                         {{"Out", {"x"}}},
                                         {{"sub_block", BlockIndex{1}},
                                          {"bool", false},
                                          {"bools", std::vector<bool>{true, false}},
                                          {"double", 0.1},
                                          {"doubles", std::vector<double>{1e300}},
                                          {"empty", IntList{}},
                                          {"float", -std::numeric_limits<float>::infinity()},
                                          {"floats", FloatList{0.1F}},
                                          {"long", int64_t{-1} << 50},
                                          {"longs", LongList{1, int64_t{1} << 50}},
                                          {"text", std::string("a\0\xff", 3)},
                                          {"texts", std::vector<std::string>{"", "b"}}}});
  model.program.blocks.push_back(
      {.parent = 0, .ops = {{"relu", {{"X", {"x"}}}, {{"Out", {"x"}}}}}});
  model.weights = {{"scalar", MakeTensor<double>({}, {0.25})},
                   {"empty", MakeTensor<float>({0, 3}, {})},
                   {"bytes", MakeTensor<int8_t>({3}, {-128, 0, 127})}};

  const std::string bytes = SerializeNb(model);
  CHECK(bytes.starts_with(Raw<uint16_t>(2)));
  Model read = ParseNb(bytes);
  CHECK(SerializeNb(read) == bytes);
  CHECK(read.weights.at("scalar").dims() == DDim{});
  CHECK(ToVector<double>(read.weights.at("scalar")) == std::vector{0.25});
  CHECK(read.weights.at("empty").dims() == DDim{0, 3});
  CHECK(ToVector<int8_t>(read.weights.at("bytes")) == std::vector<int8_t>{-128, 0, 127});
  for (const auto& [name, weight] : model.weights)
    CHECK(read.program.blocks[0].vars.erase(name) == 1);
  CHECK(read.program.blocks == model.program.blocks);
  CHECK(read.program.version == model.program.version);
}

TEST_CASE("attributes that the format lacks are written as their nearest kind") {
  Model model;
  model.program.blocks[0].ops.push_back({.type = "any",
                                         .attrs = {{"whole", Scalar(int64_t{1} << 60)},
                                                   {"reals", std::vector<Scalar>{1, 0.5}},
                                                   {"axis", Attribute(AttrType::kVar, {"v"})}}});
  const OpDesc op = ParseNb(SerializeNb(model)).program.blocks[0].ops.at(0);
  CHECK(op.attrs == AttributeMap{{"whole", int64_t{1} << 60}, {"reals", std::vector{1.0, 0.5}}});
  CHECK(op.Input("axis") == "v");
}

TEST_CASE("damaged files are refused") {
  const std::string program = Header(0, naive::ProgramBytes());
  CHECK_THROWS_WITH(ParseNb(Header(3, "")), Says("meta version 3"));
  CHECK_THROWS_WITH(ParseNb(Version0() + "x"), Says("left over"));
  CHECK_THROWS_WITH(ParseNb(Version2() + "x"), Says("left over"));
  CHECK_THROWS_WITH(ParseNb(Header(2, "not a FlatBuffer")), Says("damaged"));
  CHECK_THROWS_WITH(ParseNb(Version1(FlatWeights(3))), Says("stored twice"));
  CHECK_THROWS_WITH(ParseNb(program + naive::WeightsBytes(21)), Says("no type 21"));
  for (const int64_t size : {int64_t{-1}, int64_t{3}, int64_t{1} << 62}) {
    CHECK_THROWS_WITH(ParseNb(program + naive::WeightsBytes(5, size)), Says("weight 'w'"));
  }
  for (const std::string& bytes : {Version0(), Version1(), Version2()}) {
    for (size_t size = 0; size < bytes.size() - 8; ++size) {  // a buffer may end in padding
      REQUIRE_THROWS_WITH(ParseNb(bytes.substr(0, size)), Says("cut short") && Says("Download"));
    }
  }
}

TEST_CASE("a mutated file gives a model or an error") {
  const std::string original = GENERATE(Version0(), Version1(), Version2());
  std::mt19937 random(1);
  int refused = 0;
  constexpr int kMutants = 3000;
  for (int i = 0; i < kMutants; ++i) {
    std::string bytes = original;
    for (unsigned left = random() % 3 + 1; left > 0; --left) {
      bytes[random() % bytes.size()] = static_cast<char>(random() % 2 ? random() : random() % 8);
    }
    try {
      Model model = ParseNb(bytes);
      SerializeNb(model);
      LowerLiteOps(model.program);
    } catch (const Error&) {
      ++refused;
    }
  }
  CHECK(refused > 0);
  CHECK(refused < kMutants);
}

}  // namespace
}  // namespace scull
