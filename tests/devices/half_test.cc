// Which values hold float16, on request and in a model that was exported so.

#include "api/c/scull.h"
#include "tests/devices/device_testing.h"

namespace scull::testing {
namespace {

// The ops of a run, with 16 after those whose result holds float16.
std::string Steps(Predictor& predictor) {
  std::string steps;
  for (const OpTiming& op : predictor.RunWithProfile()) {
    steps += StrCat(op.type, op.output.find("float16") != std::string::npos ? "16 " : " ");
  }
  return steps;
}

std::vector<OpDesc> TwoLayers() {
  return {Binary("matmul_v2", "x", "w1", "a"),
          Unary("relu", "a", "b"),
          Unary("reshape2", "b", "c", {{"shape", {-1, 32}}}),
          Unary("softmax", "c", "d"),
          Binary("matmul_v2", "d", "w2", "e"),
          Unary("softmax", "e", "out")};
}

TEST_CASE("float16 starts at the first layer and ends with the last") {
  const Model model =
      MakeModel({"x"}, TwoLayers(), {{"w1", Noise({16, 64})}, {"w2", Noise({32, 40})}});
  const NamedTensors feeds{{"x", Noise({5, 16})}};
  Predictor half(model, {.place = Device()}, kInHalf), single(model, {.place = Device()});
  const double distance = Distance(half.Run(feeds)[0], single.Run(feeds)[0]);
  CHECK(distance > kTolerance);
  CHECK(distance < kHalfTolerance);
  CHECK(Steps(half) == "feed _linear16 reshape216 _softmax16 _linear16 cast _softmax fetch ");
  CHECK(Steps(single) == "feed _linear reshape2 _softmax _linear _softmax fetch ");
}

TEST_CASE("a model that was exported in float16 has no casts between its ops") {
  const auto halves = [](const DDim& dims) {
    return TransDataType(Noise(dims), DataType::kFloat16);
  };
  Model model = MakeModel({"x"}, TwoLayers(), {{"w1", halves({16, 64})}, {"w2", halves({32, 40})}});
  for (const char* name : {"x", "w1", "w2", "a", "b", "c", "d", "e", "out"}) {
    model.program.blocks[0].vars[name].dtype = DataType::kFloat16;
  }
  const NamedTensors feeds{{"x", halves({5, 16})}};
  Predictor device(model, {.place = Device()});
  CHECK(Distance(device.Run(feeds)[0], Predictor(model, {.optimize = false}).Run(feeds)[0]) <
        kHalfTolerance);
  CHECK(Steps(device) ==
        "feed16 _linear16 reshape216 _softmax16 _linear16 cast _softmax cast16 fetch ");
}

TEST_CASE("a float32 model that rounds on purpose still does") {
  const Model model =
      MakeModel({"x"},
                {Unary("cast", "x", "narrow", {{"out_dtype", DataType::kFloat16}}),
                 Unary("cast", "narrow", "wide", {{"out_dtype", DataType::kFloat32}}),
                 Binary("matmul_v2", "wide", "w", "out")},
                {{"w", Noise({16, 40})}});
  Compare(model, {{"x", Noise({5, 16})}}, true);
}

TEST_CASE("a layer whose weights float16 cannot hold stays in float32") {
  const Model model = MakeModel({"x"}, {Binary("matmul_v2", "x", "w", "out")},
                                {{"w", Noise({16, 40}, GENERATE(1e6F, 1e-7F))}});
  CHECK_THAT(Compare(model, {{"x", Noise({5, 16})}}, true, kInHalf), Says("_linear ("));
}

TEST_CASE("a mask of -1e9 is added in float32") {
  const std::string scores = GENERATE("a", "raised");  // the first takes the mask as its residual
  const Model model = MakeModel({"x", "mask"},
                                {Binary("matmul_v2", "x", "w1", "a"), Unary("tanh", "a", "raised"),
                                 Binary("elementwise_add", scores, "mask", "b"),
                                 Unary("softmax", "b", "c"), Binary("matmul_v2", "c", "w2", "out")},
                                {{"w1", Noise({16, 32}, 0.2F)}, {"w2", Noise({32, 40})}});
  DenseTensor mask = Noise({5, 32});
  std::fill_n(mask.data<float>(), 32, -1e9F);
  CHECK_THAT(Compare(model, {{"x", Noise({5, 16})}, {"mask", mask}}, true, kInHalf),
             Says("_linear16"));
}

TEST_CASE("so is one that no softmax reads at once") {
  std::vector<OpDesc> ops{Binary("matmul_v2", "x", "w1", "a"),
                          Binary("elementwise_add", "a", "mask", "b")};
  if (GENERATE(false, true)) {
    ops.push_back(Unary("scale", "b", "out"));
  } else {
    ops.insert(ops.end(), {Unary("reshape2", "b", "c", {{"shape", {-1, 16}}}),
                           Unary("softmax", "c", "d"), Binary("matmul_v2", "d", "w2", "out")});
  }
  const Model model =
      MakeModel({"x", "mask"}, ops, {{"w1", Noise({16, 32}, 0.2F)}, {"w2", Noise({16, 40})}});
  DenseTensor mask = Noise({5, 32});
  std::fill_n(mask.data<float>(), 32, -1e9F);
  Compare(model, {{"x", Noise({5, 16})}, {"mask", mask}}, true, kInHalf);
}

TEST_CASE("an export may divide sizes in float16") {
  Model model = MakeModel({"x"},
                          {Binary("matmul_v2", "x", "w", "a"),
                           {"shape", {{"Input", {"a"}}}, {{"Out", {"sizes"}}}},
                           Unary("flip", "sizes", "turned", {{"axis", IntList{0}}}),
                           Unary("cast", "sizes", "b", {{"out_dtype", DataType::kFloat16}}),
                           Unary("cast", "turned", "c", {{"out_dtype", DataType::kFloat16}}),
                           Binary("elementwise_div", "b", "c", "out")},
                          {{"w", TransDataType(Noise({16, 40}), DataType::kFloat16)}});
  for (const char* name : {"x", "w", "a", "b", "c", "out"}) {
    model.program.blocks[0].vars[name].dtype = DataType::kFloat16;
  }
  model.program.blocks[0].vars["x"].dims = {-1, 16};
  const NamedTensors feeds{{"x", TransDataType(Noise({5, 16}), DataType::kFloat16)}};
  CHECK(Values(Predictor(model, {.place = Device()}).Run(feeds)[0]) == std::vector{0.125, 8.0});
}

TEST_CASE("a kept variable between the layers is float32") {
  const Model model =
      MakeModel({"x"}, TwoLayers(), {{"w1", Noise({16, 64})}, {"w2", Noise({32, 40})}});
  Predictor half(model, {.place = Device(), .keep = {"c"}}, kInHalf), plain(model, {.keep = {"c"}});
  half.Input(0) = plain.Input(0) = Noise({5, 16});
  half.Run();
  plain.Run();
  CHECK(Distance(half.GetTensor("c"), plain.GetTensor("c")) < kHalfTolerance);
}

TEST_CASE("C asks for it in its options, which older programs have less of") {
  scull_options options{.size = sizeof options, .precision = SCULL_FLOAT16};
  scull_predictor* predictor = nullptr;
  CHECK(scull_predictor_open_with("examples/digits/model", &options, &predictor) != SCULL_OK);
  CHECK_THAT(scull_last_error(), Says("float16 needs a GPU"));
  options.size = offsetof(scull_options, precision);
  CHECK(scull_predictor_open_with("examples/digits/model", &options, &predictor) == SCULL_OK);
  scull_predictor_free(predictor);
}

TEST_CASE("a precision that cannot be had is refused") {
  const std::string model = "examples/digits/model";
  CHECK_THROWS_WITH(Predictor(model, {}, kInHalf), Says("float16 needs a GPU"));
  CHECK_THROWS_WITH(Predictor(model, {.place = Device(), .optimize = false}, kInHalf),
                    Says("float16 needs the passes"));
  CHECK_THROWS_WITH(Predictor(model, {.place = Device()}, {.precision = DataType::kInt8}),
                    Says("float32 or float16, not int8"));
}

}  // namespace
}  // namespace scull::testing
