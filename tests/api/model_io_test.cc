// Finding, refusing and saving models.

#include "api/model_io.h"

#include <cmath>

#include "api/predictor.h"
#include "api/save.h"
#include "framework/formats/npy.h"
#include "tests/formats/file_testing.h"

namespace scull::testing {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

// A program that fetches its two weights, and the records that Paddle writes for them.
struct TwoWeights {
  explicit TwoWeights(const std::string& second = "b") {
    model.program.blocks[0].vars = {
        {"a", {.dtype = DataType::kFloat32, .dims = LongList{2, 3}, .persistable = true}},
        {second, {.dtype = DataType::kInt64, .dims = LongList{2, 3}, .persistable = true}}};
    model.program.AddFetch("a", 0);
    model.program.AddFetch(second, 1);
    model.weights = {{"a", Pattern(DataType::kFloat32)}, {second, Pattern(DataType::kInt64)}};
    program = SerializeProgramDesc(model.program);
    fs::create_directory(AsPath(folder));
  }
  std::string Add(const std::string& name, const std::string& bytes) const {
    return Put(folder + "/" + name, bytes);
  }
  void CheckLoads(const std::string& path, const std::string& params = {}) const {
    const Model loaded = LoadModel(path, params);
    REQUIRE(loaded.weights.size() == 2);
    for (const auto& [name, tensor] : model.weights)
      CheckIdentical(loaded.weights.at(name), tensor);
  }

  TempFolder root;
  std::string folder = root / "模型 v1.0";
  Model model;
  std::string program;
  std::string a = Contents(Fixture("float32.record"));
  std::string b = Contents(Fixture("int64.record"));
};

TEST_CASE("every combined layout is found") {
  const std::pair<const char*, const char*> layouts[] = {
      {"inference.pdmodel", "inference.pdiparams"},
      {"net.v2.pdmodel", "net.v2.pdiparams"},
      {"__model__", "__params__"},
      {"model", "params"},
      {"model", "weights"},
      {"graph", "numbers"}};
  for (const auto& [program, weights] : layouts) {
    INFO(program);
    const TwoWeights m;
    m.Add("config.json", "{}");
    m.Add("._"s + program, "\0\5\x16\7"s);
    m.Add(weights + ".info"s, "\x80\2}");
    m.Add(weights, m.a + m.b);
    const std::string path = m.Add(program, m.program);
    for (const std::string& name : std::vector<std::string>{
             m.folder, m.folder + "/", path, AsText(AsPath(path).replace_extension())}) {
      m.CheckLoads(name);
    }
    CHECK(OpenModel(path).program.file_permissions.readable == std::vector{m.folder});
  }
}

TEST_CASE("a variable's own file is found, but only inside the folder") {
  const TwoWeights m("weights");
  m.Add("__model__", m.program);
  m.Add("a", m.a);
  CHECK_THROWS_WITH(LoadModel(m.folder), Says("v1.0/weights': No such file"));
  m.Add("weights", m.b);
  m.CheckLoads(m.folder);

  const TwoWeights escaping("z/../../b");
  escaping.Add("__model__", escaping.program);
  escaping.Add("a", m.a);
  fs::create_directory(AsPath(escaping.folder + "/z"));
  Put(escaping.root / "b", m.b);
  CHECK_THROWS_WITH(LoadModel(escaping.folder), Says("leads outside"));
  CHECK_THROWS_WITH(SaveModel(escaping.model, m.root / "out", {WeightsLayout::kSeparate}),
                    Says("leads outside"));
}

TEST_CASE("a weight is not saved over another, or over the program") {
  const TwoWeights m(GENERATE("./a", "__model__"));
  CHECK_THROWS_WITH(SaveModel(m.model, m.root / "out", {WeightsLayout::kSeparate}),
                    Says("has that file name"));
}

TEST_CASE("what is missing or ambiguous is named") {
  const TwoWeights m;
  CHECK_THROWS_WITH(OpenModel(m.root / "absent"), Says("absent") && Says("No such file"));
  CHECK_THROWS_WITH(OpenModel(m.root.path()), Says("holds no program") && Says("模型 v1.0"));
  m.Add("det.pdmodel", m.program);
  m.Add("rec.pdiparams", m.a + m.b);
  CHECK_NOTHROW(OpenModel(m.folder));
  CHECK_THROWS_WITH(LoadModel(m.folder), Says("no 'det.pdiparams'"));
  m.CheckLoads(m.folder, m.folder + "/rec.pdiparams");
  m.Add("rec.pdmodel", m.program);
  CHECK_THROWS_WITH(OpenModel(m.folder), Says("'det.pdmodel', 'rec.pdmodel'"));
}

TEST_CASE("a wrong file is named, with what it is and what to do") {
  const TwoWeights m;
  const std::string program = m.Add("m.pdmodel", m.program);
  const std::string weights = m.Add("m.pdiparams", m.a + m.b);
  const std::tuple<std::string, const char*, const char*> wrong[] = {
      {"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n", "Git LFS pointer",
       "git lfs pull"},
      {"\x1f\x8b\x08", "archive", "Unpack"},
      {"PK\3\4", "archive", "Unpack"},
      {"model/" + std::string(251, '\0') + "ustar\0"s, "archive", "Unpack"},
      {"", "is empty", "again"},
      {"\x80\4\x95", "training checkpoint", "paddle.jit.save"},
      {"blocks { \x1b[1m idx: 0 }", "control characters", "Remove"},
      {"<!DOCTYPE html>", "web page", "Download"},
      {"\x9a\x01\x77\xe3", "encrypted or damaged", "plain copy"},
  };
  for (const auto& [bytes, what, advice] : wrong) {
    const std::string path = m.Add("wrong", bytes);
    CHECK_THROWS_WITH(LoadModel(path, weights), Says(path) && Says(what) && Says(advice));
    CHECK_THROWS_WITH(LoadModel(program, path), Says(path) && Says(what) && Says(advice));
  }
  CHECK_THROWS_WITH(LoadModel(weights, program), Says(weights) && Says("swapped"));
  CHECK_THROWS_WITH(LoadModel(program, program), Says(program) && Says("swapped"));
  CHECK_THROWS_WITH(LoadModel(m.Add("cut.pdmodel", m.program.substr(0, 40))),
                    Says("cut.pdmodel") && Says("cut short") && Says("Download"));
}

TEST_CASE("weights cut at any length name the tensor and the bytes") {
  const TwoWeights m;
  m.Add("m.pdmodel", m.program);
  for (size_t size = 1; size < (m.a + m.b).size(); ++size) {
    const std::string path = m.Add("m.pdiparams", (m.a + m.b).substr(0, size));
    CHECK_THROWS_WITH(LoadModel(m.folder), Says(path) && Says(size < m.a.size() ? "'a'" : "'b'") &&
                                               Says("bytes are needed") && Says("are present"));
  }
  CHECK_THROWS_WITH(LoadModel(m.folder), Says("48 bytes are needed") && Says("47 are present"));
}

TEST_CASE("another model's weights are refused at the first tensor that disagrees") {
  const TwoWeights m;
  m.Add("m.pdmodel", m.program);
  const auto load = [&](const std::string& bytes) {
    return LoadModel(m.folder, m.Add("other", bytes));
  };
  CHECK_THROWS_WITH(load(Contents(Fixture("lod.record"))),
                    Says("'a' is float32[5, 2]") && Says("declares float32[2, 3]"));
  CHECK_THROWS_WITH(load(m.a + m.a + m.a),
                    Says("'b' is float32[2, 3]") && Says("declares int64[2, 3]"));
  CHECK_THROWS_WITH(load(m.a + m.b + m.a), Says("50 bytes left over") && Says("another model"));
  CheckIdentical(load(Contents(Fixture("float16.record")) + m.b).weights.at("a"),
                 TransDataType(Pattern(DataType::kFloat16), DataType::kFloat32));
}

TEST_CASE("weights that fit but for one thing are not called another model's") {
  const TwoWeights m;
  m.Add("m.pdmodel", m.program);
  const auto load = [&](const std::string& bytes) {
    return LoadModel(m.folder, m.Add("other", bytes));
  };
  const auto stranger = Says("another model");
  const std::string extra = Contents(Fixture("lod.record"));
  CHECK_THROWS_WITH(load(m.a + m.a), Says("another element type") && !stranger);
  CHECK_THROWS_WITH(load(m.a + extra + m.b), Says("3 tensors and the program 2") && !stranger);
  CHECK_THROWS_WITH(load(m.a + m.b + "\n"), Says("damaged") && !stranger);
  CHECK_THROWS_WITH(load(m.a + extra), stranger);
}

TEST_CASE("weights that changed since they were first read are not mixed in") {
  const TwoWeights m;
  SaveModel(m.model, m.folder + "/m");
  const ModelSource source = OpenModel(m.folder);
  source.load_weights(CPUPlace());
  CHECK_NOTHROW(source.load_weights(CPUPlace()));
  SaveModel(m.model, m.folder + "/m");
  CHECK_THROWS_WITH(source.load_weights(CPUPlace()), Says("have changed"));
}

TEST_CASE("a text program loads its own variable, whatever its line ends") {
  const std::string eol = GENERATE("\n", "\r\n", "\r");
  const std::string mark = GENERATE("", "\xEF\xBB\xBF");
  const TwoWeights m;
  m.Add("w", m.b);
  const std::string text =
      mark + "# reads w" + eol + "blocks {" + eol +
      R"(vars { name: "w" persistable: true } vars { name: "fetch" type { type: FETCH_LIST } })" +
      eol +
      R"(ops { type: "load" outputs { parameter: "Out" arguments: "w" } attrs { name: "file_path" s: "w" } })" +
      eol +
      R"(ops { type: "fetch" inputs { parameter: "X" arguments: "w" } outputs { parameter: "Out" arguments: "fetch" } })" +
      eol + "}" + eol;
  CheckIdentical(Predictor(m.Add("program.txt", text)).Run().at(0), Pattern(DataType::kInt64));
  CHECK_THROWS_WITH(Predictor::FromMemory(text).Run(), Says("may read no file"));
}

TEST_CASE("SaveModel writes Paddle's bytes, and no layout hides another") {
  TwoWeights m;
  SaveModel(m.model, m.folder + "/m");
  CHECK(Contents(m.folder + "/m.pdiparams") == m.a + m.b);
  CheckIdentical(Predictor::FromMemory(Contents(m.folder + "/m.pdmodel"), m.a + m.b).Run().at(1),
                 m.model.weights["b"]);
  CHECK_THROWS_WITH(SaveModel(m.model, m.folder + "/m", {WeightsLayout::kSafetensors}),
                    Says("in place of"));
  SaveModel(m.model, m.root / "separate", {WeightsLayout::kSeparate});
  CHECK(Contents(m.root / "separate/b") == m.b);
  m.model.weights.erase("a");
  CHECK_THROWS_WITH(SaveModel(m.model, m.root / "lacking"), Says("'a' has no value"));
  CHECK_FALSE(fs::exists(AsPath(m.root / "lacking.pdmodel")));
}

TEST_CASE("fp16 leaves alone the weights that it would ruin") {
  TwoWeights m;
  m.model.weights["a"] = GENERATE(MakeTensor<float>({2}, {1, -1e9}),
                                  MakeTensor<float>({2}, {1e-9, 0}), MakeTensor<float>({1}, {0.1}));
  SaveModel(m.model, m.folder + "/m", {.fp16 = true});
  m.CheckLoads(m.folder);
}

TEST_CASE("a real model gives Paddle's answers from every layout") {
  const WeightsLayout layout =
      GENERATE(WeightsLayout::kCombined, WeightsLayout::kSafetensors, WeightsLayout::kSeparate);
  const bool fp16 = GENERATE(false, true);
  const TempFolder folder;
  SaveModel(LoadModel("examples/digits/model"), folder / "m", {layout, fp16});
  if (layout == WeightsLayout::kCombined) {
    const std::string original = Contents("examples/digits/model/inference.pdiparams");
    const std::string saved = Contents(folder / "m.pdiparams");
    CHECK((fp16 ? saved.size() < original.size() * 0.6 : saved == original));
  }
  Predictor predictor(folder / "m", {.map_weights = true});
  predictor.Input(0) = ReadNpy("examples/digits/images.npy");
  const std::vector<float> got = ToVector<float>(predictor.Run().at(0));
  const std::vector<float> want = ToVector<float>(ReadNpy("examples/digits/probabilities.npy"));
  REQUIRE(got.size() == want.size());
  for (size_t i = 0; i < got.size(); ++i) CHECK(std::abs(got[i] - want[i]) < (fp16 ? 2e-3 : 1e-5));
}

}  // namespace
}  // namespace scull::testing
