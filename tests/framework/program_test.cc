#include <cmath>

#include "api/maths.h"
#include "framework/formats/program_proto.h"
#include "framework/program/verifier.h"
#include "ops/import/lowerings.h"
#include "tests/testing.h"

using namespace scull;

namespace {

OpDesc Scale(const std::string& from, const std::string& to) {
  return {"scale", {{"X", {from}}}, {{"Out", {to}}}};
}

Program WithOps(const std::vector<OpDesc>& ops) {
  Program program;
  program.AddFeed("x", 0);
  for (const OpDesc& op : ops) program.blocks[0].ops.push_back(op);
  return program;
}

void Check(Program program, const Limits& limits = {}) { Verify(program, limits); }

OpDesc Branch(int block) {
  return {"conditional_block", {{"Cond", {"x"}}}, {}, {{"sub_block", BlockIndex{block}}}};
}

}  // namespace

TEST_CASE("the verifier names every unknown op at once") {
  CHECK_THROWS_WITH(Check(WithOps({{"zig"}, Scale("x", "y"), {"zag"}, {"zig"}})),
                    Says("2 ops") && Says("zag, zig"));
}

TEST_CASE("the verifier finds undefined variables and missing slots") {
  CHECK_THROWS_WITH(Check(WithOps({Scale("x", "first"), Scale("frist", "z")})),
                    "op 2 (scale): variable 'frist' is undefined; did you mean 'first'?");
  Program late = WithOps({Scale("y", "z"), Scale("x", "y")});
  late.blocks[0].vars["y"] = {};
  CHECK_THROWS_WITH(Check(late), Says("'y' is read before anything writes it"));
  CHECK_THROWS_WITH(Check(WithOps({{"scale", {{"X", {"x"}}}}})), Says("output 'Out' is missing"));
}

TEST_CASE("the verifier finds bad blocks") {
  for (const int block : {-1, 0, 1})
    CHECK_THROWS_WITH(Check(WithOps({Branch(block)})), Says("its sub-block"));
  Program shared = WithOps({Branch(1), Branch(1)});
  shared.blocks.push_back({.parent = 0});
  CHECK_THROWS_WITH(Check(shared), Says("already belongs to another op"));

  Program nested = WithOps({Branch(1)});
  nested.blocks.push_back({.parent = 0, .ops = {Branch(2)}});
  nested.blocks.push_back({.parent = 1});
  CHECK_NOTHROW(Check(nested));
  CHECK_THROWS_WITH(Check(nested, {.max_block_depth = 1}), Says("limit of 1"));
}

TEST_CASE("inputs are ordered by column, and columns may not clash") {
  Program program;
  program.AddFeed("second", 1);
  CHECK_THROWS_WITH(program.InputNames(), Says("no feed op has column 0"));
  program.AddFeed("first", 0);
  CHECK(program.InputNames() == std::vector<std::string>{"first", "second"});
  program.AddFeed("third", 0);
  CHECK_THROWS_WITH(Check(program), Says("two feed ops have column 0"));
}

TEST_CASE("lowering gives each value of a reused name its own variable") {
  Program program = WithOps({Scale("x", "t"), Scale("t", "t"), Scale("t", "t")});
  Verify(program);
  LowerToSingleAssignment(program);
  const std::vector<OpDesc>& ops = program.blocks[0].ops;
  CHECK(ops[2].Input("X") == ops[1].Output("Out"));
  CHECK(ops[3].Input("X") == ops[2].Output("Out"));
  CHECK(ops[1].Output("Out") != ops[2].Output("Out"));
  CHECK(ops[2].Output("Out") != "t");
  CHECK(ops[3].Output("Out") == "t");
}

TEST_CASE("every type of attribute survives both forms") {
  Scalar complex(1.5);
  complex.kind = Scalar::Kind::kComplex;
  complex.imaginary = -2;
  const std::vector<Attribute> values = {
      -1,
      0.1F,
      std::string("a\0\xff\n", 4),
      IntList{1, -2},
      IntList{},
      FloatList{INFINITY, NAN},
      std::vector<std::string>{"", "字"},
      true,
      std::vector<bool>{true, false},
      BlockIndex{1},
      int64_t{1} << 60,
      Attribute(AttrType::kBlocks, std::vector<Scalar>{1, 2}),
      LongList{-(1LL << 60)},
      std::vector<double>{0.1},
      Attribute(AttrType::kVar, std::vector<std::string>{"v"}),
      Attribute(AttrType::kVars, std::vector<std::string>{"v", "w"}),
      0.1,
      complex,
      std::vector<Scalar>{true, 3, 0.5}};
  OpDesc op = Scale("x", "y");
  for (const Attribute& value : values) op.attrs[StrCat("a", op.attrs.size())] = value;
  CHECK(ParseOpDesc(SerializeOpDesc(op, GENERATE(ProtoForm::kBinary, ProtoForm::kText))) == op);
}

TEST_CASE("text takes Paddle 2's spellings, and its errors give the line") {
  const Program program = ParseProgramDesc(
      "\xEF\xBB\xBF"
      "blocks {\r\n vars { name: 'x' type { type: LOD_TENSOR lod_tensor {\r\n"
      "tensor { data_type: INT64 dims: [-1, 1] } lod_level: 1 } } } }\r\n");
  CHECK(*program.FindVar(0, "x") ==
        VarDesc{.dtype = DataType::kInt64, .dims = LongList{-1, 1}, .lod_level = 1});
  CHECK_THROWS_WITH(ParseProgramDesc("blocks {\n opz {} }"), Says("line 2") && Says("opz"));
  CHECK_THROWS_WITH(ParseOpDesc("type: 'a' attrs { name: 'n' type: FLOAT i: 1 }"),
                    Says("typed as float"));
}

TEST_CASE("the builder follows shapes, sizes that vary included") {
  ProgramBuilder builder;
  const Value x = builder.Input("x", DataType::kFloat32, {-1, 2});
  const Value w = builder.Parameter("w", MakeTensor<float>({2, 3}, {1, 2, 3, 4, 5, 6}));
  const Value y = MatMul(x, w);
  CHECK(y.desc().dtype == DataType::kFloat32);
  CHECK(y.desc().dims == LongList{-1, 3});
  CHECK_NOTHROW(Reshape(y, {3, 7}));  // right if the batch is 7
  CHECK_NOTHROW(x + builder.Parameter("five", MakeTensor({5, 1}, FloatList(5))));
}

TEST_CASE("the builder refuses a wrong op and stays as it was") {
  ProgramBuilder builder;
  const Value x = builder.Input("x", DataType::kFloat32, {-1, 2});
  const Value w = builder.Parameter("w", MakeTensor<float>({3, 1}, {1, 2, 3}));
  const std::vector<Block> before = builder.Build().program.blocks;
  CHECK_THROWS_WITH(MatMul(x, w), Says("matmul_v2") && Says("'x' (float32[-1, 2])"));
  CHECK_THROWS_WITH(builder.Op("scale", {{"X", x}}, {{"bais", 1}}), Says("did you mean 'bias'?"));
  CHECK_THROWS_WITH(builder.Input("x", DataType::kFloat32, {}), Says("already has a variable 'x'"));
  ProgramBuilder other;
  CHECK_THROWS_WITH(x + other.Input("z", DataType::kFloat32, {}), Says("another builder"));
  CHECK(builder.Build().program.blocks == before);
}
