// load, load_combine, save and save_combine, on every place that is present.

#include <algorithm>
#include <cmath>

#include "framework/core/device_registry.h"
#include "tests/formats/file_testing.h"

#if __has_include(<catch2/generators/catch_generators_range.hpp>)
#include <catch2/generators/catch_generators_range.hpp>
#endif

namespace scull::testing {
namespace {

using namespace std::string_literals;
using enum DataType;

std::vector<Place> Places() {
  std::vector<Place> places;
  for (const std::string& kind : DeviceKinds()) {
    try {
      places.push_back(DeviceContextPool::Instance().Get(Place(kind))->place());
    } catch (const Error& error) {
      std::printf("skipped on %s: %s\n", kind.c_str(), error.what());
    }
  }
  return places;
}

// Each test runs once for each place, on three threads.
struct OnEachPlace {
  void Run(const std::string& type, const std::vector<std::string>& names,
           const AttributeMap& attrs) {
    INFO(ToString(place));
    RunFileOp(type, names, attrs, scope, place);
  }
  DenseTensor& operator[](const std::string& name) { return TensorIn(scope, name); }

  Place place;
  DeviceContextPool contexts{{.threads = 3}};
  DeviceContextPool::Activation activation{contexts};
  TempFolder folder = {};
  Scope scope = {};  // goes first, because Windows will not remove a file that is mapped
  std::string file = folder / "模型 文件/new file";
};

Place EachPlace() {
  static const std::vector<Place> places = Places();
  return places[GENERATE(range(size_t{0}, places.size()))];
}

const std::vector<std::string> kCombined = {"float32", "scalar", "empty", "lod", "bool", "int64"};

TEST_CASE("load and save agree with Paddle bit for bit") {
  OnEachPlace t{EachPlace()};
  std::map<std::string, DenseTensor> expected = {
      {"scalar", Pattern(kFloat32, {})}, {"empty", Pattern(kInt64, {2, 0})}, {"lod", LodPattern()}};
  for (const std::string& type : kPaddleTypes) expected[type] = Pattern(DataTypeFromName(type));
  for (const auto& [name, tensor] : expected) {
    INFO(name);
    t.Run("load", {"x"}, {{"file_path", Fixture(name + ".record")}});
    CHECK(t["x"].place() == t.place);
    CheckIdentical(t["x"], tensor);
    t.Run("save", {"x"}, {{"file_path", t.file}});
    CHECK(Contents(t.file) == Contents(Fixture(name + ".record")));
  }

  t.Run("load_combine", kCombined, {{"file_path", Fixture("combined.records")}});
  for (const std::string& name : kCombined) CheckIdentical(t[name], expected[name]);
  t.Run("save_combine", kCombined, {{"file_path", t.file}});
  CHECK(Contents(t.file) == Contents(Fixture("combined.records")));
}

TEST_CASE("every element type survives a round trip") {
  OnEachPlace t{EachPlace()};
  for (const DataType dtype : AllDataTypes()) {
    t["x"] = Pattern(dtype);
    t.Run("save", {"x"}, {{"file_path", t.file}});
    t.Run("load", {"y"}, {{"file_path", t.file}});
    CheckIdentical(t["y"], t["x"]);
  }
}

TEST_CASE("load fills SelectedRows if that is what the variable is") {
  OnEachPlace t{EachPlace()};
  const SelectedRows& table = *t.scope.Var("x")->GetMutable<SelectedRows>();
  t.Run("load", {"x"}, {{"file_path", Fixture("selected_rows.record")}});
  CHECK(table.rows() == std::vector<int64_t>{7, 0});
  CHECK(table.height() == 10);
  CheckIdentical(table.value(), Pattern(kFloat32));
  t.Run("save", {"x"}, {{"file_path", t.file}});
  CHECK(Contents(t.file) == Contents(Fixture("selected_rows.record")));
  CHECK_THROWS_WITH(t.Run("save", {"x"}, {{"file_path", t.file}, {"save_as_fp16", true}}),
                    Says("SelectedRows"));
}

TEST_CASE("load reads a slice") {
  OnEachPlace t{EachPlace()};
  const auto load = [&](int64_t seek, const LongList& shape) {
    t.Run("load", {"x"}, {{"file_path", Fixture("lod.record")}, {"seek", seek}, {"shape", shape}});
  };
  for (const auto& [seek, shape] :
       std::map<int64_t, LongList>{{0, {10}}, {4, {3, 2}}, {9, {}}, {10, {0}}}) {
    load(seek, shape);
    DenseTensor slice(kFloat32, DDim(shape));
    slice.ShareBufferWith(LodPattern(), seek);
    CheckIdentical(t["x"], slice);
  }
  CHECK_THROWS_WITH(load(5, {3, 2}),
                    Says("lod.record") && Says("6 elements from element 5 overrun the 10"));
  CHECK_THROWS_WITH(load(INT64_MAX, {2}), Says("overrun"));
  CHECK_THROWS_WITH(load(0, {-1}), Says("shape [-1]"));
  CHECK_THROWS_WITH(load(-2, {1}), Says("seek"));
}

TEST_CASE("a slice of a sparse 5 GiB file reads only the slice") {
  OnEachPlace t{EachPlace()};
  constexpr int64_t kSize = int64_t{5} << 30;
  const std::string header = std::string(16, '\0') + "\x08\0\0\0\x08\x14\x10\x80\x80\x80\x80\x14"s;
  const std::string path = Put(t.folder / "sparse", header);
  std::filesystem::resize_file(AsPath(path), header.size() + kSize - 3);
  std::ofstream(AsPath(path), std::ios::app) << "end";
  const int64_t before = BytesRead();
  t.Run("load", {"x"}, {{"file_path", path}, {"seek", kSize - 4}, {"shape", LongList{4}}});
  CHECK(BytesRead() - before < 1 << 20);
  CHECK(ToVector<uint8_t>(t["x"]) == std::vector<uint8_t>{0, 'e', 'n', 'd'});
}

TEST_CASE("tensors of awkward sizes cross threads and staging buffers") {
  OnEachPlace t{EachPlace()};
  static const std::vector<DenseTensor> tensors = [] {
    std::vector<DenseTensor> list = {Pattern(kUInt8, {3}), Pattern(kFloat32, {4'500'001}),
                                     Pattern(kInt64, {0}), Pattern(kFloat64, {70'001})};
    for (int64_t i = 0; i < 200; ++i)
      list.push_back(Pattern(i % 2 ? kFloat16 : kFloat32, {i * i / 9}));
    return list;
  }();
  std::vector<std::string> names;
  for (const DenseTensor& tensor : tensors)
    t[names.emplace_back(StrCat(names.size()))] = CopyTo(tensor, t.place);
  const Warnings warnings;
  for (const char* format : {"records", "safetensors"}) {
    t.file += format;  // the last one is still mapped
    t.Run("save_combine", names, {{"file_path", t.file}, {"format", format}});
    for (const bool map : {false, true}) {
      t.Run("load_combine", names, {{"file_path", t.file}, {"map", map}});
      for (size_t i = 0; i < names.size(); ++i) CheckIdentical(t[names[i]], tensors[i]);
    }
  }
  // Each gives its memory back as it dies, and must take none of its neighbours'.
  t.Run("load_combine", names, {{"file_path", t.file}, {"load_as_fp16", true}});
  for (size_t i = 0; i < names.size(); ++i) {
    CheckIdentical(t[names[i]], TransDataType(tensors[i], kFloat16));
    t[names[i]] = {};
  }
}

TEST_CASE("load_combine minds the bytes left over, and a failure changes nothing") {
  OnEachPlace t{EachPlace()};
  const std::string path = Fixture("combined.records");
  const std::string whole = Contents(path);
  t["a"] = Pattern(kInt8);
  CHECK_THROWS_WITH(
      t.Run("load_combine", {"a", "b"}, {{"file_path", path}}),
      Says(StrCat("take 76 of its ", whole.size(), " bytes")) && Says("allow_partial"));
  Put(t.folder / "cut", whole.substr(0, 75));
  CHECK_THROWS_WITH(t.Run("load_combine", {"a", "b"}, {{"file_path", t.folder / "cut"}}),
                    Says("'b' (2 of 2) is cut short"));
  t.scope.Var("list")->GetMutable<TensorArray>();
  CHECK_THROWS_WITH(
      t.Run("load_combine", {"a", "b", "list"}, {{"file_path", path}, {"allow_partial", true}}),
      Says("cannot load into 'list'"));
  CHECK_THROWS_WITH(
      t.Run("load", {"a"}, {{"file_path", Fixture("complex64.record")}, {"load_as_fp16", true}}),
      Says("cannot become float16"));
  CHECK_THROWS_WITH(t.Run("load", {"a"}, {{"file_path", t.file}}), Says("No such file"));
  for (const char* op : {"load", "load_combine", "save", "save_combine"}) {
    CHECK_THROWS_WITH(t.Run(op, {"a"}, {{"file_path", ""}}), Says("must not be empty"));
  }
  CheckIdentical(t["a"], Pattern(kInt8));
  CHECK_FALSE(t.scope.Var("b")->IsInitialized());

  t.Run("load_combine", {"a", "b"}, {{"file_path", path}, {"allow_partial", true}});
  CheckIdentical(t["b"], Pattern(kFloat32, {}));
}

TEST_CASE("the combined ops work in memory, with no right to any file") {
  OnEachPlace t{EachPlace()};
  const std::string whole = Contents(Fixture("combined.records"));
  RunFileOp("load_combine", kCombined, {{"file_path", whole}, {"model_from_memory", true}}, t.scope,
            t.place, FilePermissions::None());
  const auto save = OpRegistry::CreateOp("save_combine", {{"X", kCombined}}, {{"Y", {"y"}}},
                                         {{"file_path", t.file}, {"save_to_memory", true}});
  save->file_permissions() = FilePermissions::None();
  save->Run(t.scope, t.place);
  CHECK(t.scope.Var("y")->Get<std::string>() == whole);
  CHECK_FALSE(std::filesystem::exists(AsPath(t.file)));
}

TEST_CASE("a lent buffer is read in place, and viewed only if asked") {
  const bool map = GENERATE(false, true);
  std::string bytes = Contents(Fixture("uint8.record"));
  Scope scope;
  TensorIn(scope, "lent") = DenseTensor(kUInt8, {std::ssize(bytes)});
  TensorIn(scope, "lent")
      .ResetBuffer(
          std::make_shared<Buffer>(Buffer{bytes.data(), bytes.size(), CPUPlace(), nullptr}));
  OpRegistry::CreateOp("load_combine", {{"Bytes", {"lent"}}}, {{"Out", {"x"}}}, {{"map", map}})
      ->Run(scope, CPUPlace());
  CheckIdentical(TensorIn(scope, "x"), Pattern(kUInt8));
  CHECK((TensorIn(scope, "x").raw_data() == &bytes[bytes.size() - 6]) == map);
}

TEST_CASE("safetensors are read by name") {
  OnEachPlace t{EachPlace()};
  const std::string path = Put(t.folder / "copy", Contents(Fixture("named.safetensors")));
  const std::string odd = "权重 \"a\"";
  const std::vector<std::string> types = {"uint8", "float64", "bool", "float16", "int16",
                                          "int32", "int64",   "int8", "float32"};
  CHECK_THROWS_WITH(t.Run("load_combine", types, {{"file_path", path}}),
                    Says("'scalar' left over"));
  CHECK_THROWS_WITH(t.Run("load", {"absent"}, {{"file_path", path}}), Says("no tensor 'absent'"));
  t.Run("load_combine", types, {{"file_path", path}, {"allow_partial", true}, {"map", true}});
  for (const std::string& type : types) CheckIdentical(t[type], Pattern(DataTypeFromName(type)));
  if (t.place.is_cpu()) {
    CHECK(IsInMappedFile(t["uint8"].raw_data()));
    t["uint8"].data<uint8_t>()[0] = 0;
    CHECK(Contents(path) == Contents(Fixture("named.safetensors")));
  }

  t.Run("load", {odd}, {{"file_path", path}});
  t.Run("save_combine", {odd}, {{"file_path", t.file}, {"format", "safetensors"}});
  t.Run("load", {odd}, {{"file_path", t.file}});
  CheckIdentical(t[odd], Pattern(kInt64, {2, 0}));
  t["x"] = LodPattern();
  CHECK_THROWS_WITH(
      t.Run("save_combine", {"x"}, {{"file_path", t.file}, {"format", "safetensors"}}),
      Says("LoD of 'x'"));
}

TEST_CASE("conversion to float16 gives Paddle's bytes, and keeps the LoD") {
  OnEachPlace t{EachPlace()};
  const Warnings warnings;
  const std::vector<std::string> names = {"a", "b", "c", "d", "e", "f", "g", "h"};
  for (const bool on_load : {true, false}) {
    t.Run("load_combine", names,
          {{"file_path", Fixture("reals.records")}, {"load_as_fp16", on_load}});
    t.Run("save_combine", names, {{"file_path", t.file}, {"save_as_fp16", !on_load}});
    CHECK(Contents(t.file) == Contents(Fixture("reals_as_fp16.records")));
  }
  CHECK(warnings.text == "");
}

TEST_CASE("conversion to float16 rounds to even, and warns of real losses") {
  OnEachPlace t{EachPlace()};
  const auto convert = [&](const DenseTensor& tensor, const std::vector<float>& expected) {
    const Warnings warnings;
    t["w"] = tensor;
    t.Run("save", {"w"}, {{"file_path", t.file}});
    t.Run("load", {"w"}, {{"file_path", t.file}, {"load_as_fp16", true}});
    CHECK(t["w"].dtype() == kFloat16);
    CHECK(ToVector<float>(TransDataType(t["w"], kFloat32)) == expected);
    return warnings.text;
  };
  const auto float8 = [](DataType dtype, std::vector<uint8_t> bits) {
    return MakeTensor(dtype, {3}, bits.data(), 3);
  };
  CHECK(convert(MakeTensor<float>({4}, {2049, 2051, 65519, INFINITY}),
                {2048, 2052, 65504, INFINITY}) == "");
  CHECK(convert(MakeTensor<int8_t>({1}, {-128}), {-128}) == "");
  CHECK(convert(float8(kFloat8E4M3FN, {0x01, 0xb8, 0x7e}), {0x1p-9, -1, 448}) == "");
  CHECK(convert(float8(kFloat8E5M2, {0x01, 0xbc, 0x7b}), {0x1p-16, -1, 57344}) == "");
  CHECK_THAT(convert(MakeTensor<float>({1}, {-65520}), {-INFINITY}),
             Says("'w'") && Says("overflow"));
  CHECK_THAT(convert(MakeTensor<double>({1}, {1e300}), {INFINITY}), Says("overflow"));
  CHECK_THAT(convert(MakeTensor<int64_t>({2}, {1, 2049}), {1, 2048}),
             Says("'w'") && Says("lose digits"));
}

}  // namespace
}  // namespace scull::testing
