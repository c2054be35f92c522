// Ops that were written for Paddle: paddle_ops.cc as a plug-in, and misbehaving_ops.cc linked in.

#include "framework/formats/npy.h"
#include "tests/extension/extension_testing.h"

namespace scull::testing {
namespace {

std::vector<Floats> Results(Predictor& predictor) {
  std::vector<Floats> results;
  for (const DenseTensor& output : predictor.Run()) results.push_back(ToVector<float>(output));
  return results;
}

// Checks the results of several runs, with and without passes, and that x stays {1, 2}.
void CheckRuns(const Model& model, const std::vector<Floats>& expected) {
  for (const bool optimize : {false, true}) {
    Predictor predictor(model, {.optimize = optimize});
    const DenseTensor x = Vector({1, 2});
    predictor.Input("x") = x;
    for (int run = 0; run < 3; ++run) CHECK(Results(predictor) == expected);
    Predictor clone = predictor.Clone();
    clone.Input("x") = x;
    CHECK(Results(clone) == expected);
    CHECK(ToVector<float>(x) == Floats{1, 2});
    for (const auto& [name, weight] : model.weights) {
      CHECK(ToVector<float>(predictor.GetTensor(name)) == Floats{10, 20});
      CHECK(ToVector<float>(weight) == Floats{10, 20});
    }
  }
}

TEST_CASE("models that Paddle exported give Paddle's results") {
  LoadPlugin(PADDLE_PLUGIN);
  const std::string folder = StrCat("tests/fixtures/extension/paddle", GENERATE(2, 3));
  Predictor predictor(folder, {.optimize = GENERATE(false, true)});
  predictor.Input("x") = ReadNpy(folder + "/input_0.npy");
  predictor.Input("scores") = ReadNpy(folder + "/input_1.npy");
  predictor.Run();
  const std::vector<DenseTensor>& outputs = predictor.Run();
  REQUIRE(outputs.size() == 16);
  for (size_t i = 0; i < outputs.size(); ++i) {
    INFO(folder << ", output " << i);
    const DenseTensor expected = ReadNpy(StrCat(folder, "/output_", i, ".npy"));
    REQUIRE(ToString(outputs[i]) == ToString(expected));
    const auto as = [&]<typename T>(T) {
      return std::pair(ToVector<T>(TransDataType(outputs[i], kDataTypeOf<T>)),
                       ToVector<T>(TransDataType(expected, kDataTypeOf<T>)));
    };
    if (IsFloatingPoint(expected.dtype())) {
      const auto [ours, theirs] = as(0.0);
      for (size_t k = 0; k < ours.size(); ++k) CHECK(ours[k] == Approx(theirs[k]).margin(1e-6));
    } else {
      const auto [ours, theirs] = as(int64_t{0});
      CHECK(ours == theirs);
    }
  }
}

TEST_CASE("a write to an input is seen later in the run, and nowhere else") {
  LoadPlugin(PADDLE_PLUGIN);
  ProgramBuilder builder;
  const Value x = builder.Input("x", DataType::kFloat32, {2});
  const Value w = builder.Parameter("w", Vector({10, 20}));
  const auto scribble = [&](const Value& value) { return builder.Op("scribble", {{"X", value}}); };
  const auto add_into = [&](const Value& value, const Value& total) {
    return builder.Op("add_into", {{"X", value}, {"Total", total}});
  };

  SECTION("its last reader") {
    builder.Output(scribble(x));
    builder.Output(scribble(w));
    CheckRuns(builder.Build(), {{2, 3}, {11, 21}});
  }
  SECTION("readers before and after") {
    builder.Output(x + w);
    scribble(x);
    scribble(w);
    scribble(w);
    builder.Output(x + w);
    CheckRuns(builder.Build(), {{11, 22}, {14, 25}});
  }
  SECTION("values that passes fold or merge, and views") {
    const Value folded = w + w;
    const Value one = x + w;
    const Value same = x + w;
    builder.Output(scribble(folded));
    builder.Output(scribble(one));
    builder.Output(scribble(builder.Op("reshape2", {{"X", same}}, {{"shape", {1, 2}}})));
    builder.Output(same + folded);
    CheckRuns(builder.Build(), {{21, 41}, {12, 23}, {12, 23}, {32, 63}});
  }
  SECTION("an output in place is the same tensor as its input") {
    const Value total = add_into(x, w);
    add_into(x, total);
    builder.Output(w + x);
    add_into(w, w);
    builder.Output(total + x);
    CheckRuns(builder.Build(), {{13, 26}, {25, 50}});
  }
  SECTION("in a loop") {
    Model model = builder.Build();
    const auto fill = [](const char* name, float value) {
      return OpDesc{"fill_constant", {}, {{"Out", {name}}}, {{"shape", {1}}, {"value", value}}};
    };
    const OpDesc test{"less_than", {{"X", {"i"}}, {"Y", {"n"}}}, {{"Out", {"go"}}}};
    const auto add = [](const char* a, const char* b, const char* sum) {
      return OpDesc{"elementwise_add", {{"X", {a}}, {"Y", {b}}}, {{"Out", {sum}}}};
    };
    for (const OpDesc& op :
         {fill("i", 0), fill("n", 3), add("x", "x", "sum"), test,
          OpDesc{"while", {{"Condition", {"go"}}}, {}, {{"sub_block", BlockIndex{1}}}}}) {
      model.program.blocks[0].ops.push_back(op);
    }
    model.program.AddFetch("sum", 0);
    model.program.blocks.push_back({.parent = 0});
    model.program.blocks[1].ops = {add("sum", "w", "sum"),
                                   {"scribble", {{"X", {"w"}}}, {{"Out", {"a"}}}},
                                   add("n", "n", "fresh"),
                                   {"scribble", {{"X", {"fresh"}}}, {{"Out", {"b"}}}},
                                   add("sum", "b", "sum"),
                                   {"scribble", {{"X", {"i"}}}, {{"Out", {"c"}}}},
                                   test};
    CheckRuns(model, {{2 + 33 + 21, 4 + 63 + 21}});
  }
}

TEST_CASE("an input that nothing else needs is not copied") {
  LoadPlugin(PADDLE_PLUGIN);
  ProgramBuilder builder;
  const Value x = builder.Input("x", DataType::kFloat32, {1000});
  builder.Output(builder.Op("add_into", {{"X", x + x}, {"Total", x * x}}));
  PredictorOptions options;
  options.limits.max_activation_bytes = 9000;
  Predictor predictor(builder.Build(), options);
  CHECK(ToVector<float>(predictor.Run({{"x", Vector(Floats(1000, 3))}})[0]) == Floats(1000, 15));
}

TEST_CASE("tuned kernels follow an op whose dtype is known") {
  LoadPlugin(RELU_PLUGIN);
  CHECK(RunOp("custom_relu", {-1, 2}) == Floats{0, 2});
  CHECK_THAT(StepsAround("custom_relu"), Says("_conv2d") && !Says(" conv2d"));
}

TEST_CASE("a kernel that misbehaves gives one error that names the op") {
  for (const auto& [how, cause] : std::map<std::string, std::string>{
           {"check", "it got 2 of float32 (at "},
           {"bare check", "expected how != \"bare check\""},
           {"throw", "my own exception"},
           {"throw a number", "unknown type"},
           {"none", "returned 0 tensors, but must return 1"},
           {"two", "returned 2 tensors, but must return 1"},
           {"undefined", "no tensor for output 'Out'"},
           {"dtype", "gave int64[2] for output 'Out', which is declared to be float32"},
           {"place", "runs on cpu, so it cannot have a tensor on cuda"},
           {"slice", "rows 0 to 9 of 2"},
           {"read", "float32 was read as float64"},
           {"dispatch", "\"counting\" is not implemented for float32"},
           {"index", "its call of gather"},
           {"huge", "the limit is"}}) {
    CHECK_THROWS_WITH(RunOp("misbehave", {1, 2}, {{"how", how}}),
                      Says("op misbehave: ") && Says(cause));
  }
  CHECK(RunOp("misbehave", {1, 2}, {{"how", "well"}}) == Floats{1, 2});
  CHECK_THROWS_WITH(RunOp("lacks_attribute", {1}),
                    Says("op lacks_attribute: there is no attribute"));
  CHECK_THROWS_WITH(RunOp("unknown_attribute", {1}),
                    Says("op 'unknown_attribute' at ") && Says("how:text"));
}

TEST_CASE("what Paddle lets a kernel get away with works too") {
  CHECK(RunOp("misbehave", {1, 2}, {{"how", "through a copy"}}) == Floats{-65504});
  Predictor indices(OneOp("narrow_indices"));
  CHECK(ToVector<int64_t>(indices.Run({{"x", Vector({1, 2})}})[0]) == std::vector<int64_t>{1, 2});
}

TEST_CASE("the error for a missing custom op says how to supply it") {
  CHECK_THROWS_WITH(RunOp("custom_op.absent", {1}), Says("scull.build_plugin") && Says("--plugin"));
  CHECK_THROWS_WITH(RunOp("pd_op.absent", {1}), !Says("scull.build_plugin"));
}

}  // namespace
}  // namespace scull::testing
