#include "ops/import/block_writer.h"
#include "ops/import/lowerings.h"

namespace scull {
namespace {

// Paddle 1 saved no map, and neither do PIR, Paddle-Lite or a program built in code. Of these, only
// Paddle 1 states a version of 1.x.
bool PrecedesFirstChange(const Program& program, std::string_view type) {
  const auto found = program.op_versions.find(type);
  if (found != program.op_versions.end()) return found->second < 1;
  return program.version < 2'000'000 &&
         (program.version >= 1'000'000 || !program.op_versions.empty());
}

// It was max(x, alpha * x), which is today's formula unless alpha exceeds 1.
void LowerLeakyRelu(BlockWriter& out, OpDesc op) {
  const float alpha = AttrOr<float>(op, "alpha");
  if (alpha <= 1) return out.Emit(std::move(op));
  const std::string x = op.Input("X");
  const std::string scaled = out.Apply("scale", {{"X", {x}}}, {{"scale", alpha}});
  out.Emit({"elementwise_max", {{"X", {x}}, {"Y", {scaled}}}, op.outputs});
}

// It was x * (x > t) + x * (x < -t), which counts some values twice if t is negative.
void LowerHardShrink(BlockWriter& out, OpDesc op) {
  const float threshold = AttrOr<float>(op, "threshold");
  if (threshold >= 0) return out.Emit(std::move(op));
  const auto above = [&](const std::string& x) {
    return out.Apply("thresholded_relu", {{"X", {x}}}, {{"threshold", threshold}});
  };
  const std::string upper = above(op.Input("X"));
  const std::string lower = above(out.Apply("scale", op.inputs, {{"scale", -1.0F}}));
  out.Emit({"elementwise_sub", {{"X", {upper}}, {"Y", {lower}}}, op.outputs});
}

// Where each image's regions start, from 0 on. Paddle 1.8 and its map differ on the slot's name.
void LowerRegionOffsets(BlockWriter& out, OpDesc op) {
  for (const char* slot : {"RoisLod", "RpnRoisLod"}) {
    const auto offsets = op.inputs.extract(slot);
    if (!offsets || offsets.mapped().empty()) continue;
    op.inputs["ROIs"] = {
        out.Apply("lod_reset", {{"X", op.Inputs("ROIs")}, {"Y", offsets.mapped()}})};
  }
  out.Emit(std::move(op));
}

// Where each image's proposals end, in place of today's counts.
void LowerProposalOffsets(BlockWriter& out, OpDesc op) {
  const auto ends = op.outputs.extract("RpnRoisLod");
  if (!ends || ends.mapped().empty()) return out.Emit(std::move(op));
  std::vector<std::string>& slot = op.outputs["RpnRoisNum"];
  if (slot.empty()) slot = {out.NewVariable(DataType::kInt32)};
  const std::vector<std::string> counts = slot;
  out.Emit(std::move(op));
  const std::string sums = out.Apply("cumsum", {{"X", counts}}, {}, DataType::kInt32);
  out.Emit({"cast", {{"X", {sums}}}, {{"Out", ends.mapped()}}, {{"out_dtype", DataType::kInt64}}});
}

using Lowering = void (*)(BlockWriter&, OpDesc);

Lowering LoweringOf(const Program& program, std::string_view type) {
  if (type == "leaky_relu" && PrecedesFirstChange(program, type)) return LowerLeakyRelu;
  if (type == "hard_shrink" && PrecedesFirstChange(program, type)) return LowerHardShrink;
  if (type == "roi_align" || type == "roi_pool") return LowerRegionOffsets;
  if (type == "generate_proposals" || type == "generate_proposals_v2") return LowerProposalOffsets;
  return [](BlockWriter& out, OpDesc op) { out.Emit(std::move(op)); };
}

}  // namespace

void LowerOldOpVersions(Program& program) {
  for (int block = 0; block < std::ssize(program.blocks); ++block) {
    BlockWriter out(program, block, "old");
    out.Rewrite([&](OpDesc op) {
      const Lowering lower = LoweringOf(program, op.type);
      lower(out, std::move(op));
    });
  }
}

}  // namespace scull
