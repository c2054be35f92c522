#include "tests/ops/op_case.h"

#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "api/model_io.h"
#include "kernels/common/complex.h"

namespace scull::testing {
namespace {

using simdjson::dom::array;
using simdjson::dom::element;

std::string Text(element value) { return std::string(std::string_view(value)); }

// The elements of a list that may be absent.
std::vector<element> Items(element object, const char* key) {
  std::vector<element> items;
  if (object[key].error()) return items;
  for (element item : array(object[key])) items.push_back(item);
  return items;
}

template <typename T, typename Parse>
DenseTensor ParseElements(const DDim& dims, const std::string& text, Parse parse) {
  std::vector<T> values;
  char* end = nullptr;
  for (const char* at = text.c_str(); *at != '\0'; at = end) {
    values.push_back(parse(at, &end));
    SCULL_ENFORCE(end != at, "not a number: ", at);
  }
  return MakeTensor(dims, values);
}

// The text of a complex tensor has each real part, and then its imaginary part.
DenseTensor ParseValues(DataType dtype, const DDim& dims, const std::string& text) {
  if (IsComplex(dtype)) {
    DenseTensor tensor(dtype, dims);
    Reinterpret(ParseValues(PartTypeOf(dtype), {2 * tensor.numel()}, text), &tensor);
    return tensor;
  }
  const auto integer = [](const char* at, char** end) { return std::strtoll(at, end, 10); };
  return TransDataType(IsFloatingPoint(dtype) ? ParseElements<double>(dims, text, std::strtod)
                                              : ParseElements<int64_t>(dims, text, integer),
                       dtype);
}

DenseTensor ParseTensor(element json) {
  DDim dims;
  for (element size : Items(json, "shape")) dims.push_back(int64_t(size));
  DenseTensor tensor = ParseValues(DataTypeFromName(json["dtype"]), dims, Text(json["data"]));
  LoD lod;
  for (element level : Items(json, "lod")) {
    lod.emplace_back();
    for (element offset : array(level)) lod.back().push_back(uint64_t(offset));
  }
  tensor.set_lod(lod);
  return tensor;
}

OpCase ParseCase(element json) {
  OpCase parsed;
  parsed.name = Text(json["name"]);
  if (!json["op"].error()) {
    parsed.op = Text(json["op"]);
  } else {
    const element program = json["program"];
    parsed.program = program.is_string() ? Text(program) : simdjson::minify(program);
  }
  for (element name : Items(json, "fetch")) parsed.fetch.push_back(Text(name));
  for (element input : Items(json, "inputs")) {
    parsed.inputs.emplace_back(Text(input["name"]), ParseTensor(input));
  }
  for (element weight : Items(json, "weights")) {
    parsed.weights[Text(weight["name"])] = ParseTensor(weight);
  }
  for (element output : Items(json, "outputs")) parsed.outputs.push_back(ParseTensor(output));
  parsed.reference = json["reference"].error() ? "paddle" : Text(json["reference"]);
  if (!json["error"].error()) parsed.error = Text(json["error"]);
  return parsed;
}

bool Matches(const std::string& name, const std::string& patterns) {
  std::vector<std::string> parts = absl::StrSplit(name, '/');
  parts.push_back(name.substr(0, name.rfind('/')));
  parts.push_back(name);
  const std::vector<std::string> wanted = absl::StrSplit(patterns, ' ', absl::SkipEmpty());
  for (const std::string& pattern : wanted) {
    for (const std::string& part : parts) {
      if (FitsPattern(part, pattern)) return true;
    }
  }
  return wanted.empty();
}

double Tolerance(DataType dtype) {
  switch (dtype) {
    case DataType::kFloat64:
      return 1e-7;
    case DataType::kFloat32:
      return 5e-5;
    default:
      return 2e-3;
  }
}

// The elements, or the parts of complex ones.
template <typename T>
std::vector<T> ValuesOf(const DenseTensor& tensor) {
  return ToVector<T>(
      TransDataType(IsComplex(tensor.dtype()) ? PartsOf(tensor) : tensor, kDataTypeOf<T>));
}

// `same(ours, theirs, size)` also gets the magnitude of the expected element.
template <typename T, typename Same>
std::string ValueDifference(const DenseTensor& got, const DenseTensor& want, Same same) {
  const std::vector<T> ours = ValuesOf<T>(got);
  const std::vector<T> theirs = ValuesOf<T>(want);
  const bool is_complex = IsComplex(want.dtype());
  std::vector<size_t> wrong;
  for (size_t i = 0; i < ours.size(); ++i) {
    const T other_part = is_complex && std::isfinite(theirs[i ^ 1]) ? theirs[i ^ 1] : 0;
    if (!same(ours[i], theirs[i], std::hypot(theirs[i], other_part))) wrong.push_back(i);
  }
  if (wrong.empty()) return "";
  return StrCat(wrong.size(), " values of ", got, " differ: ", is_complex ? "part " : "number ",
                wrong[0], " is ", ours[wrong[0]], ", expected ", theirs[wrong[0]]);
}

std::string LodText(const LoD& lod) {
  std::string text;
  for (const auto& level : lod) text += StrCat("[", absl::StrJoin(level, ", "), "]");
  return lod.empty() ? "none" : text;
}

}  // namespace

Model OpCase::ToModel(bool as_weights) const {
  if (op.empty()) return {OpenModelInMemory(program, DenseTensor()).program, weights};

  Model model;
  model.program.origin = Origin::kFile;
  int column = 0;
  for (const auto& [variable, tensor] : inputs) {
    const bool is_weight = as_weights && column > 0 && tensor.lod().empty();
    model.program.blocks[0].vars[variable] = {
        .dtype = tensor.dtype(),
        .dims = vectorize(is_weight ? tensor.dims() : DDim::Filled(tensor.rank(), -1)),
        .lod_level = static_cast<int>(tensor.lod().size()),
        .persistable = is_weight};
    if (is_weight) {
      model.weights[variable] = CopyTo(tensor, CPUPlace());
    } else {
      model.program.AddFeed(variable, column++);
    }
  }
  Block& block = model.program.blocks[0];
  block.ops.push_back(ParseOpDesc(op));
  for (const std::string& variable : block.ops.back().OutputNames()) block.vars[variable];
  column = 0;
  for (const std::string& variable : fetch) model.program.AddFetch(variable, column++);
  return model;
}

NamedTensors OpCase::Feeds(const Model& model) const {
  NamedTensors feeds;
  for (const auto& [variable, tensor] : inputs) {
    if (!model.weights.contains(variable)) feeds[variable] = CopyTo(tensor, CPUPlace());
  }
  return feeds;
}

std::set<std::string> OpCase::OpTypes() const {
  std::set<std::string> types;
  for (const Block& block : ToModel().program.blocks) {
    for (const OpDesc& each : block.ops) types.insert(each.type);
  }
  return types;
}

bool FitsPattern(std::string_view name, std::string_view pattern) {
  const size_t star = pattern.find('*');
  if (star == pattern.npos) return name == pattern;
  if (!name.starts_with(pattern.substr(0, star))) return false;
  for (size_t rest = star; rest <= name.size(); ++rest) {
    if (FitsPattern(name.substr(rest), pattern.substr(star + 1))) return true;
  }
  return false;
}

std::vector<OpCase> ReadOpCases(const std::string& folder, const std::string& patterns) {
  std::set<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().extension() == ".jsonl") paths.insert(entry.path());
  }
  std::vector<OpCase> cases;
  simdjson::dom::parser parser;
  for (const auto& path : paths) {
    std::ifstream file(path);
    std::string line;
    for (int number = 1; std::getline(file, line); ++number) {
      const element json = parser.parse(line);
      if (!Matches(Text(json["name"]), patterns)) continue;
      cases.push_back(ParseCase(json));
      cases.back().where = StrCat(path.generic_string(), ":", number);
    }
  }
  return cases;
}

bool Identical(const DenseTensor& a, const DenseTensor& b) {
  if (a.dtype() != b.dtype() || a.dims() != b.dims() || a.lod() != b.lod()) return false;
  return std::memcmp(a.raw_data(), b.raw_data(), a.bytes()) == 0;
}

std::string Difference(const DenseTensor& got, const DenseTensor& want, double longer) {
  if (got.dtype() != want.dtype() || got.dims() != want.dims()) {
    return StrCat("got ", got, ", expected ", want);
  }
  if (got.lod() != want.lod()) {
    return StrCat("got LoD ", LodText(got.lod()), ", expected ", LodText(want.lod()));
  }
  const DataType dtype = PartTypeOf(want.dtype());
  if (!IsFloatingPoint(dtype)) {
    return ValueDifference<int64_t>(got, want, [](int64_t a, int64_t b, double) { return a == b; });
  }
  const double tolerance = Tolerance(dtype) * std::sqrt(longer);
  return ValueDifference<double>(got, want, [&](double ours, double theirs, double size) {
    if (!std::isfinite(theirs)) return std::isnan(theirs) ? std::isnan(ours) : ours == theirs;
    return std::abs(ours - theirs) <= tolerance * (1 + size);
  });
}

}  // namespace scull::testing
