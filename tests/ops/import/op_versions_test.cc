// Ops as older versions of Paddle wrote and computed them, against values worked out by hand.

#include "api/predictor.h"
#include "framework/formats/program_proto.h"
#include "tests/testing.h"

namespace scull {
namespace {

using Floats = std::vector<float>;

// The ops read the named inputs, and write y.
Program ProgramOf(const std::vector<OpDesc>& ops, const NamedTensors& inputs) {
  Program program;
  Block& block = program.blocks[0];
  for (const auto& [name, tensor] : inputs) {
    block.vars[name] = {};
    program.AddFeed(name, static_cast<int>(block.ops.size()));
  }
  block.ops.insert(block.ops.end(), ops.begin(), ops.end());
  program.AddFetch("y", 0);
  return program;
}

DenseTensor Run(const Program& program, const NamedTensors& inputs) {
  Predictor first = Predictor::FromMemory(SerializeProgramDesc(program));
  // Saving must neither lose the version nor apply it twice.
  return Predictor::FromMemory(SerializeProgramDesc(first.ToModel().program)).Run(inputs).at(0);
}

Floats Run(const OpDesc& op, const NamedTensors& inputs) {
  return ToVector<float>(Run(ProgramOf({op}, inputs), inputs));
}

const VariableNameMap kFromX = {{"X", {"x"}}};
const VariableNameMap kToY = {{"Out", {"y"}}};

TEST_CASE("a formula that was corrected applies to the programs from before that") {
  struct Writer {
    int64_t version;
    std::map<std::string, int, std::less<>> op_versions;
    bool is_old;
  };
  const Writer writers[] = {
      {1'008'005, {}, true},
      {0, {{"leaky_relu", 0}, {"hard_shrink", 0}}, true},
      {0, {{"roll", 1}}, true},
      {0, {{"leaky_relu", 1}, {"hard_shrink", 1}}, false},
      {1'008'005, {{"leaky_relu", 1}, {"hard_shrink", 1}}, false},  // saved again by Paddle 2
      {2'006'002, {}, false},
      {0, {}, false},  // built in code, or translated from PIR
  };
  const NamedTensors x = {{"x", MakeTensor<float>({4}, {-2, -0.5, 0.5, 2})}};
  for (const auto& [version, op_versions, is_old] : writers) {
    INFO("version " << version << ", with a map of " << op_versions.size());
    const auto run = [&, version = version, &op_versions = op_versions](const OpDesc& op) {
      Program program = ProgramOf({op}, x);
      program.version = version;
      program.op_versions = op_versions;
      return ToVector<float>(Run(program, x));
    };
    CHECK(run({"leaky_relu", kFromX, kToY, {{"alpha", 3.0F}}}) ==
          (is_old ? Floats{-2, -0.5, 1.5, 6} : Floats{-6, -1.5, 0.5, 2}));
    CHECK(run({"leaky_relu", kFromX, kToY, {{"alpha", 0.5F}}}) == Floats{-1, -0.25, 0.5, 2});
    CHECK(run({"hard_shrink", kFromX, kToY, {{"threshold", -1.0F}}}) ==
          (is_old ? Floats{-2, -1, 1, 2} : Floats{-2, -0.5, 0.5, 2}));
    CHECK(run({"hard_shrink", kFromX, kToY, {{"threshold", 1.0F}}}) == Floats{-2, 0, 0, 2});
  }
}

TEST_CASE("renamed attributes are read by their old names") {
  const NamedTensors x = {{"x", MakeTensor<float>({2, 2, 2}, {0, 1, 2, 3, 4, 5, 6, 7})}};
  OpDesc trace{"trace", {{"Input", {"x"}}}, kToY, {{"dim1", -2}, {"dim2", -1}}};
  CHECK(Run(trace, x) == Floats{3, 11});
  trace.attrs.insert({{"axis1", 0}, {"axis2", 1}});
  CHECK(Run(trace, x) == Floats{6, 8});
  CHECK(Run({"flip", kFromX, kToY, {{"dims", IntList{1}}}}, x) == Floats{2, 3, 0, 1, 6, 7, 4, 5});
  CHECK(Run({"roll", kFromX, kToY, {{"dims", LongList{2}}, {"shifts", LongList{1}}}}, x) ==
        Floats{1, 0, 3, 2, 5, 4, 7, 6});
}

TEST_CASE("an op from before an attribute was added behaves as it did then") {
  const NamedTensors x = {{"x", MakeTensor<float>({2, 2}, {1, 4, 3, 2})}};
  CHECK(Run({"cumsum", kFromX, kToY}, x) == Floats{1, 5, 3, 5});
  CHECK(Run({"set_value",
             {{"Input", {"x"}}},
             kToY,
             {{"axes", LongList{1}},
              {"starts", LongList{1}},
              {"ends", LongList{2}},
              {"shape", LongList{1}},
              {"fp32_values", Floats{9}}}},
            x) == Floats{1, 9, 3, 9});
  const OpDesc largest{"arg_max", kFromX, kToY, {{"axis", 1}, {"dtype", -1}}};
  CHECK(ToVector<int64_t>(Run(ProgramOf({largest}, x), x)) == LongList{1, 0});
}

TEST_CASE("regions may be divided among images by offsets") {
  const NamedTensors inputs = {{"x", MakeTensor<float>({2, 1, 1, 1}, {5, 7})},
                               {"boxes", MakeTensor<float>({3, 4}, Floats(12))},
                               {"offsets", MakeTensor<int64_t>({3}, {0, 1, 3})}};
  const char* type = GENERATE("roi_align", "roi_pool");
  const char* slot = GENERATE("RoisLod", "RpnRoisLod");
  CHECK(Run({type, {{"X", {"x"}}, {"ROIs", {"boxes"}}, {slot, {"offsets"}}}, kToY}, inputs) ==
        Floats{5, 7, 7});
}

TEST_CASE("generate_proposals can say where each image's proposals end") {
  const NamedTensors inputs = {
      {"scores", MakeTensor<float>({2, 2, 1, 1}, {1, 2, 3, 4})},
      {"deltas", MakeTensor<float>({2, 8, 1, 1}, Floats(16))},
      {"sizes", MakeTensor<float>({2, 3}, {50, 50, 1, 50, 50, 1})},
      {"anchors", MakeTensor<float>({1, 1, 2, 4}, {0, 0, 9, 9, 20, 20, 29, 29})},
      {"variances", MakeTensor<float>({1, 1, 2, 4}, Floats(8, 1))}};
  const OpDesc op{"generate_proposals",
                  {{"Scores", {"scores"}},
                   {"BboxDeltas", {"deltas"}},
                   {"ImInfo", {"sizes"}},
                   {"Anchors", {"anchors"}},
                   {"Variances", {"variances"}}},
                  {{"RpnRois", {"boxes"}}, {"RpnRoiProbs", {"chances"}}, {"RpnRoisLod", {"y"}}},
                  {{"pre_nms_topN", 9},
                   {"post_nms_topN", 9},
                   {"nms_thresh", 0.5F},
                   {"min_size", 1.0F},
                   {"eta", 1.0F}}};
  CHECK(ToVector<int64_t>(Run(ProgramOf({op}, inputs), inputs)) == LongList{2, 4});
}

TEST_CASE("a matmul applies the reshaping and transposing that was folded into it") {
  const NamedTensors inputs = {{"x", MakeTensor<float>({2, 2}, {1, 0, 0, 2})},
                               {"w", MakeTensor<float>({4}, {1, 2, 3, 4})}};
  OpDesc op{"matmul",
            {{"X", {"x"}}, {"Y", {"w"}}},
            kToY,
            {{"fused_reshape_Y", IntList{2, 2}}, {"fused_transpose_Y", IntList{1, 0}}}};
  CHECK(Run(op, inputs) == Floats{1, 3, 4, 8});
  op.attrs.insert({{"fused_reshape_Out", IntList{4}}, {"fused_transpose_Out", IntList{1, 0}}});
  CHECK(Run(op, inputs) == Floats{1, 4, 3, 8});
}

}  // namespace
}  // namespace scull
