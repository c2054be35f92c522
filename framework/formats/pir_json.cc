#include "framework/formats/pir_json.h"

#include <simdjson.h>

#include <algorithm>
#include <limits>
#include <optional>

#include "framework/formats/file_kind.h"
#include "framework/os/fork.h"

namespace scull {
namespace {

using Json = simdjson::dom::element;
using JsonArray = simdjson::dom::array;

// Bounds the recursion below. A region nests six deep, so this is room for 80 of them.
constexpr size_t kMaxJsonDepth = 512;

template <typename Value>
struct Named {
  std::string_view name;
  Value value;
};

constexpr Named<std::string_view> kDialects[] = {
    {"0", "builtin"}, {"1", "pd_op"}, {"2", "cf"}, {"3", "custom_op"}, {"4", "dist_op"}};

constexpr Named<DataType> kElementTypes[] = {
    {"0.t_f32", DataType::kFloat32},      {"0.t_i64", DataType::kInt64},
    {"0.t_i32", DataType::kInt32},        {"0.t_bool", DataType::kBool},
    {"0.t_f64", DataType::kFloat64},      {"0.t_f16", DataType::kFloat16},
    {"0.t_bf16", DataType::kBFloat16},    {"0.t_i8", DataType::kInt8},
    {"0.t_ui8", DataType::kUInt8},        {"0.t_i16", DataType::kInt16},
    {"0.t_index", DataType::kInt64},      {"0.t_c64", DataType::kComplex64},
    {"0.t_c128", DataType::kComplex128},  {"0.t_f8e4m3fn", DataType::kFloat8E4M3FN},
    {"0.t_f8e5m2", DataType::kFloat8E5M2}};

constexpr Named<VarKind> kTensorKinds[] = {{"0.t_dtensor", VarKind::kDenseTensor},
                                           {"1.t_dense_tensor_array", VarKind::kTensorArray},
                                           {"1.t_selected_rows", VarKind::kSelectedRows}};

// The attribute types of a value alone, and of a list of such values.
struct NumberType {
  AttrType one;
  AttrType list;
};

constexpr Named<NumberType> kNumberTypes[] = {
    {"0.a_i64", {AttrType::kLong, AttrType::kLongs}},
    {"0.a_i32", {AttrType::kInt, AttrType::kInts}},
    {"0.a_bool", {AttrType::kBool, AttrType::kBools}},
    {"0.a_f32", {AttrType::kFloat, AttrType::kFloats}},
    {"0.a_f64", {AttrType::kDouble, AttrType::kDoubles}},
    {"0.a_index", {AttrType::kLong, AttrType::kLongs}},
    {"0.a_c64", {AttrType::kScalar, AttrType::kScalars}},
    {"0.a_c128", {AttrType::kScalar, AttrType::kScalars}},
    {"1.a_scalar", {AttrType::kScalar, AttrType::kScalars}}};

// They say where an op came from or should run, never what it computes.
constexpr std::string_view kBookkeeping[] = {"struct_name",  "place",         "op_role",
                                             "op_dist_attr", "stop_gradient", "op_callstack"};

template <typename Value, size_t N>
std::optional<Value> Find(const Named<Value> (&table)[N], std::string_view name) {
  const auto* found = std::ranges::find(table, name, &Named<Value>::name);
  return found == table + N ? std::nullopt : std::optional(found->value);
}

template <typename T>
T As(simdjson::simdjson_result<Json> json, std::string_view what) {
  T value;
  if (const simdjson::error_code error = json.get(value)) {
    const bool is_absent =
        error == simdjson::NO_SUCH_FIELD || error == simdjson::INDEX_OUT_OF_BOUNDS;
    Fail(StatusCode::kInvalidArgument, what, is_absent ? " is missing" : " has the wrong type");
  }
  return value;
}

template <typename T>
T As(Json json, std::string_view what) {
  return As<T>(simdjson::simdjson_result<Json>(Json(json)), what);
}

std::string_view TagOf(Json json) { return As<std::string_view>(json["#"], "the tag '#'"); }
Json PayloadOf(Json json) { return As<Json>(json["D"], "the payload 'D'"); }

std::vector<int64_t> ReadIntegers(JsonArray list, std::string_view what) {
  std::vector<int64_t> integers;
  for (const Json integer : list) integers.push_back(As<int64_t>(integer, what));
  return integers;
}

VarDesc ReadTensorType(Json type) {
  const std::optional<VarKind> kind = Find(kTensorKinds, TagOf(type));
  if (!kind) return {};
  const Json fields = PayloadOf(type);
  const std::string_view element = TagOf(As<Json>(fields.at(0), "an element type"));
  return {.kind = *kind,
          .dtype = Find(kElementTypes, element).value_or(DataType::kUndefined),
          .dims = ReadIntegers(As<JsonArray>(fields.at(1), "a shape"), "a dimension")};
}

PirValue ReadValue(Json json, std::string_view id_key) {
  const Json type = As<Json>(json["TT"], "a value's type 'TT'");
  PirValue value{As<int64_t>(json[id_key], "a value's id"), TagOf(type) == "0.t_vec"};
  if (!value.is_list) {
    value.members.push_back(ReadTensorType(type));
    return value;
  }
  for (const Json member : As<JsonArray>(PayloadOf(type), "a list type")) {
    value.members.push_back(ReadTensorType(member));
  }
  return value;
}

// From the two parts that start at this position of a list.
Scalar ReadComplex(Json list, size_t first) {
  Scalar complex = As<double>(list.at(first), "a real part");
  complex.kind = Scalar::Kind::kComplex;
  complex.imaginary = As<double>(list.at(first + 1), "an imaginary part");
  return complex;
}

Scalar ReadJsonNumber(Json attribute) {
  if (std::string_view word; attribute["VD"].get(word) == simdjson::SUCCESS) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    if (word == "INF" || word == "-INF") return word == "INF" ? kInfinity : -kInfinity;
    SCULL_ENFORCE(word == "NaN" || word == "NAN", "'", word, "' is not a number");
    return std::numeric_limits<double>::quiet_NaN();
  }
  Json value = PayloadOf(attribute);
  if (TagOf(attribute).starts_with("0.a_c")) return ReadComplex(value, 0);
  if (TagOf(attribute) == "1.a_scalar") {  // [dtype, value] or [dtype, real, imaginary]
    if (value.at(2).is_number()) return ReadComplex(value, 1);
    value = As<Json>(value.at(1), "a scalar's value");
  }
  if (bool truth; value.get(truth) == simdjson::SUCCESS) return truth;
  if (int64_t integer; value.get(integer) == simdjson::SUCCESS) return integer;
  return As<double>(value, "a number");
}

bool HoldsText(std::string_view tag) {
  return tag == "0.a_str" || tag == "0.a_tensorname" || tag == "1.a_layout";
}

std::string ReadText(Json attribute) {
  return std::string(As<std::string_view>(PayloadOf(attribute), "a string"));
}

Attribute ReadArray(JsonArray elements) {
  std::vector<std::string> strings;
  std::vector<Scalar> numbers;
  AttrType type = AttrType::kInts;
  for (const Json element : elements) {
    const std::string_view tag = TagOf(element);
    if (const std::optional<NumberType> number = Find(kNumberTypes, tag)) {
      type = numbers.empty() || type == number->list ? number->list : AttrType::kScalars;
      numbers.push_back(ReadJsonNumber(element));
    } else if (HoldsText(tag)) {
      strings.push_back(ReadText(element));
    } else {
      return {};
    }
  }
  if (strings.empty()) return {type, numbers};
  return numbers.empty() ? Attribute(std::move(strings)) : Attribute();
}

Attribute ReadDataType(std::string_view name) {
  if (name.starts_with("Undefined")) return DataType::kUndefined;
  for (const DataType dtype : AllDataTypes()) {
    if (ToString(dtype) == name) return dtype;
  }
  return {};
}

// A type that we do not know gives a value that is an error only if an op needs it.
Attribute ReadAttribute(Json attribute) {
  const std::string_view tag = TagOf(attribute);
  if (const std::optional<NumberType> number = Find(kNumberTypes, tag)) {
    const Scalar value = ReadJsonNumber(attribute);
    return {number->one, std::span(&value, 1)};
  }
  if (HoldsText(tag)) return ReadText(attribute);
  if (tag == "0.a_array") return ReadArray(As<JsonArray>(PayloadOf(attribute), "an array"));
  if (tag == "1.a_dtype") return ReadDataType(ReadText(attribute));
  if (tag == "1.a_intarray") {
    return ReadIntegers(As<JsonArray>(PayloadOf(attribute), "an array"), "an integer");
  }
  return {};
}

AttributeMap ReadAttributes(JsonArray list) {
  AttributeMap attrs;
  for (const Json entry : list) {
    const auto name = As<std::string_view>(entry["N"], "an attribute's name 'N'");
    if (std::ranges::count(kBookkeeping, name) > 0) continue;
    try {
      attrs.emplace(name, ReadAttribute(As<Json>(entry["AT"], "its value 'AT'")));
    } catch (...) {
      RethrowWithContext(StrCat("attribute '", name, "': "));
    }
  }
  return attrs;
}

// A list that may be left out when it is empty.
std::optional<JsonArray> ListAt(Json object, std::string_view key) {
  const simdjson::simdjson_result<Json> list = object[key];
  if (list.error() == simdjson::NO_SUCH_FIELD) return std::nullopt;
  return As<JsonArray>(list, key);
}

PirOp ReadParameter(Json json) {
  PirOp op{.name = "builtin.parameter"};
  op.attrs["parameter_name"] = std::string(As<std::string_view>(json["A"].at(3), "its name"));
  if (int64_t persistable; json["OA"].at(0).get(persistable) == simdjson::SUCCESS) {
    op.attrs["persistable"] = persistable != 0;
  }
  op.results.push_back(ReadValue(As<Json>(json["O"], "its result 'O'"), "%"));
  return op;
}

PirBlock ReadRegion(Json region);

PirOp ReadPirOp(Json json, std::string_view tag) {
  if (tag == "p") return ReadParameter(json);
  const std::string_view dialect = tag.substr(0, tag.find('.'));
  PirOp op{.name = std::string(Find(kDialects, dialect).value_or(dialect))};
  op.name += tag.substr(dialect.size());
  for (const Json operand : As<JsonArray>(json["I"], "the operand list 'I'")) {
    op.operands.push_back(As<int64_t>(operand["%"], "an operand's id"));
  }
  for (const Json result : As<JsonArray>(json["O"], "the result list 'O'")) {
    op.results.push_back(ReadValue(result, "%"));
  }
  if (const auto attrs = ListAt(json, "A")) op.attrs = ReadAttributes(*attrs);
  if (const auto flags = op.name == "pd_op.data" ? ListAt(json, "OA") : std::nullopt) {
    op.attrs.merge(ReadAttributes(*flags));  // whether it is persistable
  }
  if (const auto regions = ListAt(json, "regions")) {
    for (const Json region : *regions) op.regions.push_back(ReadRegion(region));
  }
  return op;
}

PirBlock ReadRegion(Json region) {
  PirBlock block;
  const auto blocks = As<JsonArray>(region["blocks"], "a region's 'blocks'");
  if (blocks.size() == 0) return block;  // an `if` without an `else`
  const Json json = *blocks.begin();
  if (const auto arguments = ListAt(json, "args")) {
    for (const Json argument : *arguments) block.arguments.push_back(ReadValue(argument, "#"));
  }
  if (const auto keywords = ListAt(json, "kwargs")) {  // another way to write a named input
    for (const Json argument : *keywords) {
      const std::string name(As<std::string_view>(argument["key"], "an argument's 'key'"));
      block.ops.push_back({"pd_op.data", {}, {ReadValue(argument, "#")}, {{"name", name}}});
    }
  }
  const auto ops = As<JsonArray>(json["ops"], "a block's 'ops'");
  block.ops.reserve(ops.size());
  for (const Json op : ops) {
    std::string_view tag;
    try {
      tag = TagOf(op);
      block.ops.push_back(ReadPirOp(op, tag));
    } catch (...) {
      RethrowWithContext(StrCat("op ", block.ops.size(), " (", tag, "): "));
    }
  }
  return block;
}

}  // namespace

PirBlock ParsePirJson(std::string_view json) {
  json = WithoutByteOrderMark(json);
  const ForkDelay delay;  // simdjson sets itself up on first use, under a lock
  simdjson::dom::parser parser;
  Json file;
  simdjson::error_code error = parser.allocate(json.size(), kMaxJsonDepth);
  if (!error) error = parser.parse(json.empty() ? "" : json.data(), json.size()).get(file);
  if (error) {
    Fail(StatusCode::kDataLoss, "it is not valid JSON, perhaps because it is cut short",
         kGetItAgain, " (", simdjson::error_message(error), ")");
  }

  // Versions differ in number widths and added attributes, which every schema takes in its stride.
  std::string_view magic;
  SCULL_ENFORCE(file["base_code"]["magic"].get(magic) == simdjson::SUCCESS && magic == "pir",
                "this JSON is not a Paddle program: its base_code.magic is not \"pir\"");
  return ReadRegion(As<Json>(file["program"]["regions"].at(0), "the program's region"));
}

}  // namespace scull
