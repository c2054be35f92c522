// The PIR reader and importer, on programs written by hand. What Paddle itself exports is in the
// op cases.

#include "ops/import/pir.h"

#include <cmath>
#include <map>
#include <random>

#include "api/predictor.h"
#include "framework/formats/file_kind.h"
#include "framework/formats/pir_json.h"
#include "framework/program/verifier.h"
#include "framework/registry/op_builder.h"
#include "framework/registry/op_registry.h"
#include "tests/testing.h"

namespace scull {
namespace {

SCULL_OP(pir_test_custom, "Stands for a plug-in's op.").Input("A").Input("B").Output("C");

using Texts = std::vector<std::string>;

constexpr char kTensor[] = R"({"#":"0.t_dtensor","D":[{"#":"0.t_f32"},[-1],"NCHW",[],0]})";

std::string List(const Texts& items) {
  std::string text;
  for (const std::string& item : items) text += (text.empty() ? "" : ",") + item;
  return "[" + text + "]";
}

std::string Attr(const std::string& name, const std::string& tag, const std::string& payload,
                 const std::string& key = "D") {
  return StrCat(R"({"AT":{"#":")", tag, R"(",")", key, R"(":)", payload, R"(},"N":")", name, "\"}");
}

std::string Region(const Texts& ops, const std::vector<int>& arguments = {}) {
  Texts args;
  for (const int id : arguments) args.push_back(StrCat(R"({"#":)", id, R"(,"TT":)", kTensor, "}"));
  return StrCat(R"({"blocks":[{"args":)", List(args), R"(,"ops":)", List(ops), "}]}");
}

std::string Op(const std::string& name, const std::vector<int>& operands,
               const std::vector<int>& results, const Texts& attrs = {},
               const Texts& regions = {}) {
  Texts in, out;
  for (const int id : operands) in.push_back(StrCat(R"({"%":)", id, "}"));
  for (const int id : results) out.push_back(StrCat(R"({"%":)", id, R"(,"TT":)", kTensor, "}"));
  return StrCat(R"({"#":")", name, R"(","A":)", List(attrs), R"(,"I":)", List(in), R"(,"O":)",
                List(out), R"(,"regions":)", List(regions), "}");
}

std::string Data(int id, const std::string& name) {
  return Op("1.data", {}, {id}, {Attr("name", "0.a_str", '"' + name + '"')});
}

std::string Fetch(int id, const std::string& name, int column = 0) {
  return Op("1.fetch", {id}, {1000 + column},
            {Attr("name", "0.a_str", '"' + name + '"'), Attr("col", "0.a_i32", StrCat(column))});
}

std::string AddOne(int operand, int result, const std::string& name = "1.scale") {
  return Op(name, {operand, 0}, {result}, {Attr("bias", "0.a_f32", "1.0")});
}

std::string File(const Texts& ops, int version = 1) {
  return StrCat(R"({"base_code":{"magic":"pir","trainable":true,"version":)", version,
                R"(},"program":{"regions":[)", Region(ops), "]}}");
}

// The attribute as the importer gives it to an op.
Attribute Read(const std::string& tag, const std::string& payload, const std::string& key = "D") {
  const std::string op = Op("1.anything", {}, {}, {Attr("a", tag, payload, key)});
  return ImportPir(File({op})).blocks[0].ops[0].GetAttr("a");
}

// Counts `i` up to `n`, swapping `a` and `b` in each pass.
std::string SwappingLoop() {
  const Texts body = {AddOne(-1, 9), Op("1.less_than", {9, 2}, {10}),
                      Op("2.yield", {10, 9, -3, -2}, {})};
  return File({Data(1, "i"), Data(2, "n"), Data(3, "a"), Data(4, "b"),
               Op("1.less_than", {1, 2}, {5}),
               Op("1.while", {5, 1, 3, 4}, {6, 7, 8}, {}, {Region(body, {-1, -2, -3})}),
               Fetch(7, "first"), Fetch(8, "second", 1)});
}

DenseTensor Number(float value) { return MakeTensor<float>({1}, {value}); }

NamedTensors LoopInputs(float passes) {
  return {{"i", Number(0)}, {"n", Number(passes)}, {"a", Number(10)}, {"b", Number(20)}};
}

std::vector<float> Numbers(const std::vector<DenseTensor>& outputs) {
  std::vector<float> numbers;
  for (const DenseTensor& output : outputs) numbers.push_back(*output.data<float>());
  return numbers;
}

TEST_CASE("every version is read, indented or not, with or without a byte order mark") {
  std::string json = File({Data(1, "x"), AddOne(1, 2), Fetch(2, "y")}, GENERATE(0, 1, 2, 3, 4, 99));
  if (GENERATE(false, true)) {
    std::string indented = "\n";
    for (const char c : json) indented += c == '{' || c == ',' ? StrCat(c, "\r\n  ") : StrCat(c);
    json = indented;
  }
  if (GENERATE(false, true)) json.insert(0, "\xEF\xBB\xBF");
  Predictor predictor = Predictor::FromMemory(json);
  CHECK(predictor.inputs().at(0).dims == std::vector<int64_t>{-1});
  CHECK(predictor.outputs().at(0).name == "y");
  CHECK(Numbers(predictor.Run({{"x", Number(2)}})) == std::vector<float>{3});
}

TEST_CASE("a protobuf program whose first block is as long as '{' is not taken for JSON") {
  CHECK(KindOf(ByteSource::Memory("\n{\x08")) == FileKind::kProgramDesc);
}

TEST_CASE("attributes keep their values") {
  CHECK(Read("0.a_i64", "9223372036854775807").As<int64_t>() == INT64_MAX);
  CHECK(Read("0.a_f32", "0.8999999761581421").As<float>() == 0.9f);
  CHECK(Read("0.a_f64", "2").As<double>() == 2);
  CHECK(Read("0.a_f32", R"("INF")", "VD").As<float>() == INFINITY);
  CHECK(Read("0.a_f64", R"("-INF")", "VD").As<double>() == -INFINITY);
  CHECK(std::isnan(Read("0.a_f64", GENERATE(R"("NaN")", R"("NAN")"), "VD").As<double>()));
  CHECK(Read("1.a_dtype", R"("int64")").As<int>() == 3);
  CHECK(Read("1.a_dtype", "\"Undefined(ALL_DTYPE)\"").As<int>() == -1);
  CHECK(Read("1.a_intarray", "[-1,3]").As<LongList>() == LongList{-1, 3});
  CHECK(Read("1.a_scalar", R"(["int64",7])").As<Scalar>() == Scalar(7));
  CHECK(Read("0.a_array", "[]").As<std::vector<std::string>>().empty());
  CHECK(Read("0.a_array", R"([{"#":"0.a_i32","D":1},{"#":"0.a_f32","D":0.5}])").As<FloatList>() ==
        FloatList{1, 0.5});
}

TEST_CASE("an unknown attribute type matters only to an op that needs the attribute") {
  const auto scale_with = [](const std::string& name) {
    const std::string scale = Op("1.scale", {1, 0}, {2}, {Attr(name, "9.a_future", "{}")});
    return Predictor::FromMemory(File({Data(1, "x"), scale, Fetch(2, "y")}));
  };
  CHECK_NOTHROW(scale_with("hint"));
  CHECK_THROWS_WITH(scale_with("bias"), Says("attribute 'bias'"));
}

TEST_CASE("parameters are persistable, with their dtype and shape") {
  const Program program = ImportPir(
      File({StrCat(R"({"#":"p","A":[0,1,1,"w"],"O":{"%":1,"TT":)", kTensor, "}}"), Fetch(1, "w")}));
  CHECK(*program.FindVar(0, "w") == VarDesc{.dtype = DataType::kFloat32,
                                            .dims = std::vector<int64_t>{-1},
                                            .persistable = true});
  CHECK(program.origin == Origin::kFile);
}

TEST_CASE("the file's names never meet the made-up ones") {
  Predictor predictor =
      Predictor::FromMemory(File({Data(1, "%2"), AddOne(1, 2), AddOne(2, 3), Fetch(3, "%2"),
                                  Fetch(1, "in", 1), Fetch(2, "fetch", 2), Fetch(2, "again", 3)}));
  CHECK(Numbers(predictor.Run({{"%2", Number(5)}})) == std::vector<float>{7, 5, 6, 6});
  CHECK(predictor.outputs()[1].name == "in");
  CHECK(predictor.outputs()[3].name == "again");
}

TEST_CASE("ops without a spelling are all listed, and none is taken for a legacy op") {
  const Program program =
      ImportPir(File({Data(1, "x"), Op("1.future", {1}, {2}), Op("1.elementwise_add", {1, 2}, {3}),
                      Op("3.theirs", {3}, {4}), Op("scale", {4}, {5})}));
  CHECK(MissingOps(program) ==
        Texts{"custom_op.theirs", "pd_op.elementwise_add", "pd_op.future", "pd_op.scale"});
}

TEST_CASE("a custom op is a plug-in's op, by name and position") {
  const Program program =
      ImportPir(File({Data(1, "x"), Data(2, "y"), Op("3.pir_test_custom", {2, 1}, {3})}));
  const OpDesc& op = program.blocks[0].ops.back();
  CHECK(op.type == "pir_test_custom");
  CHECK(op.inputs == VariableNameMap{{"A", {"y"}}, {"B", {"x"}}});
  CHECK(op.Outputs("C").size() == 1);
}

TEST_CASE("no two ops claim one PIR name") {
  std::map<std::string, std::string> owners;
  for (const std::string& type : OpRegistry::Types()) {
    const OpSchema& schema = OpRegistry::Schema(type);
    if (schema.type != type) continue;
    for (const PirSpelling& spelling : schema.pir) {
      const std::string name = spelling.name ? spelling.name : type;
      INFO(name << " is claimed by " << type << " and " << owners[name]);
      CHECK(std::exchange(owners[name], type).empty());
    }
  }
}

TEST_CASE("an in-place op changes its operand, from inside a branch too") {
  const std::string branch =
      Op("1.if", {3}, {}, {}, {Region({AddOne(1, 5, "1.scale_")}), Region({})});
  Predictor predictor =
      Predictor::FromMemory(File({Data(1, "x"), Data(2, "limit"), AddOne(1, 4, "1.scale_"),
                                  Op("1.less_than", {1, 2}, {3}), branch, Fetch(1, "y")}),
                            {}, {.optimize = GENERATE(false, true)});
  CHECK(Numbers(predictor.Run({{"x", Number(0)}, {"limit", Number(2)}})) == std::vector<float>{2});
  CHECK(Numbers(predictor.Run({{"x", Number(0)}, {"limit", Number(1)}})) == std::vector<float>{1});
}

TEST_CASE("a loop tests first, and yields its values all at once") {
  Predictor predictor =
      Predictor::FromMemory(SwappingLoop(), {}, {.optimize = GENERATE(false, true)});
  CHECK(Numbers(predictor.Run(LoopInputs(0))) == std::vector<float>{10, 20});
  CHECK(Numbers(predictor.Run(LoopInputs(3))) == std::vector<float>{20, 10});
  CHECK(Numbers(predictor.Run(LoopInputs(4))) == std::vector<float>{10, 20});
}

TEST_CASE("a loop ends at the limit on passes, which each run has afresh") {
  Predictor predictor =
      Predictor::FromMemory(SwappingLoop(), {}, {.limits = {.max_loop_passes = 5}});
  CHECK_THROWS_WITH(predictor.Run(LoopInputs(INFINITY)), Says("limit of 5 passes"));
  CHECK(Numbers(predictor.Run(LoopInputs(3))) == std::vector<float>{20, 10});
}

TEST_CASE("a broken program is refused with its cause") {
  const auto refuses = [](const std::string& json, const std::string& cause) {
    CHECK_THROWS_WITH(ImportPir(json), Says(cause));
  };
  const std::string x = Data(1, "x");
  refuses("", "not valid JSON");
  refuses(File({x}).substr(0, 90), "cut short. Download");
  refuses(std::string(100'000, '[') + std::string(100'000, ']'), "not valid JSON");
  refuses(R"({"model_type":"bert"})", "not a Paddle program");
  refuses(R"({"base_code":{"magic":"pir"}})", "region is missing");
  refuses(File({R"({"#":"1.relu","I":7})"}), "op 0 (1.relu): the operand list 'I' has the wrong");
  refuses(File({x, AddOne(7, 2)}), "op 1 (pd_op.scale): value 7 is not defined");
  refuses(File({x, AddOne(1, 1)}), "value 1 is defined twice");
  refuses(File({x, Op("1.scale", {1, 1, 1}, {2})}), "it has 3 operands");
  refuses(File({x, Op("1.if", {1}, {2}, {}, {Region({}), Region({})})}), "number of values");
  refuses(File({x, Op("1.while", {1, 1}, {2}, {}, {Region({})})}), "body's arguments");
  refuses(File({x, Op("0.combine", {1, 1}, {2}), Op("0.split", {2}, {3})}), "number of results");
  refuses(File({Op("1.f", {}, {}, {Attr("a", "0.a_f32", R"("big")", "VD")})}), "not a number");
}

TEST_CASE("a small file cannot make a huge program") {
  Texts ops = {Data(1, std::string(1000, 'x')), Op("0.combine", std::vector(100, 1), {2})};
  ops.resize(1000, Op("1.future", {2}, {}));
  CHECK_THROWS_WITH(ImportPir(File(ops)), Says("too large for its file"));
}

TEST_CASE("a mutated program gives a result or an error") {
  const std::string original = SwappingLoop();
  std::vector<size_t> digits;
  for (size_t at = 0; at < original.size(); ++at) {
    if (std::isdigit(original[at])) digits.push_back(at);
  }
  std::mt19937 random(1);
  int results = 0, errors = 0;
  for (int round = 0; round < 600; ++round) {
    std::string json = original;
    json[digits[random() % digits.size()]] = static_cast<char>('0' + random() % 10);
    if (round % 3 == 0) json[random() % json.size()] = static_cast<char>(random());
    if (round % 7 == 0) json.erase(random() % json.size(), random() % 40);
    try {
      Predictor::FromMemory(json, {}, {.threads = 1, .limits = {.max_loop_passes = 50}})
          .Run(LoopInputs(3));
      ++results;
    } catch (const Error&) {
      ++errors;
    }
  }
  CHECK(results > 50);
  CHECK(errors > 50);
}

TEST_CASE("a parameter that was not saved is an error only if an op reads it") {
  const std::string unsaved =
      StrCat(R"({"#":"p","A":[0,1,1,"w"],"OA":[0,1,0],"O":{"%":2,"TT":)", kTensor, "}}");
  const auto reading = [&](int id) {
    return ImportPir(File({Data(1, "x"), unsaved, AddOne(id, 3), Fetch(3, "y")}));
  };
  CHECK(!reading(1).FindVar(0, "w")->persistable);
  CHECK_THROWS_WITH(reading(2), Says("'w', which is not persistable"));
}

}  // namespace
}  // namespace scull
