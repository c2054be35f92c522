// The spellings of attention that exports have, against the plain kernels.
#include "tests/ops/passes/pass_testing.h"

namespace scull::testing {
namespace {

using Name = Net::Name;

struct AttentionNet : Net {
  Name Product(const Name& x, const Name& y, bool transposed = false) {
    return Op("matmul_v2", {{"X", {x}}, {"Y", {y}}}, {{"trans_y", transposed}});
  }
  Name Turn(const Name& x, const IntList& order = {0, 2, 1, 3}) {
    return Unary("transpose2", x, {{"axis", order}});
  }
  Name Scale(const Name& x, float scale) { return Unary("scale", x, {{"scale", scale}}); }
  Name Reshape(const Name& x, const IntList& shape) {
    return Unary("reshape2", x, {{"shape", shape}});
  }
  Name Mix(const Name& scores, const Name& v) { return Product(Unary("softmax", scores), v); }
  Name Attend(const Name& q, const Name& k, const Name& v) { return Mix(Product(q, k, true), v); }
  Name Pick(const Name& x, int index) {
    return Op("slice", {{"Input", {x}}},
              {{"axes", {0}}, {"starts", {index}}, {"ends", {index + 1}}, {"decrease_axis", {0}}});
  }
  std::vector<Name> Three(const char* type, const char* slot, const Name& x, int axis) {
    std::vector<Name> parts = {NewVariable(), NewVariable(), NewVariable()};
    Add({type, {{"X", {x}}}, {{slot, parts}}, {{"axis", axis}, {"num", 3}}});
    return parts;
  }
};

TEST_CASE("attention is one op, wherever its scale and its transpositions are") {
  AttentionNet net;
  const int64_t queries = GENERATE(1, 21);
  const Name q = net.Turn(net.Input({2, queries, 3, 8})), keys = net.Input({2, 70, 3, 8});
  const Name k = net.Turn(keys), v = net.Turn(net.Input({2, 70, 3, 5}));
  const Name mask = net.Input({2, 1, 1, 70});
  const Name factor = net.Feed(MakeTensor<float>({1}, {0.4F}));
  for (const Name& scores :
       {net.Product(net.Scale(q, 0.3F), k, true),
        net.Product(q, net.Binary("mul", net.Number(0.3F), net.Turn(keys, {0, 2, 3, 1}))),
        net.Binary("div", net.Product(q, net.Turn(k, {0, 1, 3, 2})), net.Number(3)),
        net.Op("scale", {{"X", {net.Product(q, k, true)}}, {"ScaleTensor", {factor}}}),
        net.Op("matmul", {{"X", {net.Turn(q, {0, 1, 3, 2})}}, {"Y", {k}}},
               {{"transpose_X", true}, {"transpose_Y", true}, {"alpha", 0.5F}})}) {
    const Name sum =
        net.Unary("cast", net.Binary("add", mask, scores), {{"out_dtype", DataType::kFloat32}});
    const Name weights =
        net.Unary("dropout", net.Unary("softmax", sum, {{"axis", 3}}), {{"dropout_prob", 0.25F}});
    CHECK(net.Optimized(net.Turn(net.Product(weights, v))) == "_attention");
  }
}

TEST_CASE("queries, keys and values are read from the one tensor that holds them") {
  AttentionNet net;
  const Name all = net.Turn(net.Input({2, 19, 3, 4, 15}), {2, 0, 3, 1, 4});
  CHECK(net.Optimized(net.Attend(net.Scale(net.Pick(all, 0), 0.5F), net.Pick(all, 1),
                                 net.Pick(all, 2))) == "_attention");
  net.CheckRefused(net.Attend(net.Pick(all, 0), net.Pick(all, 1), net.Pick(all, 3)));
  for (const auto& parts : {net.Three("unstack", "Y", all, 0),
                            net.Three("split", "Out", net.Turn(net.Input({2, 9, 4, 18})), -1),
                            net.Three("split", "Out", net.Turn(net.Input({2, 9, 6, 7})), 1)}) {
    CHECK(net.Optimized(net.Attend(parts[0], parts[1], parts[2])) == "_attention");
  }
}

TEST_CASE("the factors and the masks of attention broadcast") {
  const std::array<DDim, 4> shapes[] = {{{{5, 4}, {6, 4}, {6, 3}, {6}}},
                                        {{{2, 5, 4}, {6, 4}, {3, 1, 6, 3}, {5, 1}}},
                                        {{{2, 4, 1, 8}, {2, 1, 9, 8}, {2, 1, 9, 8}, {4, 1, 9}}},
                                        {{{1, 4}, {1, 4}, {6, 3}, {2, 5, 6}}},
                                        {{{2, 2, 3, 7, 4}, {2, 1, 3, 6, 4}, {3, 6, 1}, {1}}},
                                        {{{2, 5, 0}, {2, 6, 0}, {2, 6, 3}, {5, 6}}},
                                        {{{2, 0, 4}, {2, 6, 4}, {2, 6, 3}, {6}}},
                                        {{{2, 5, 4}, {2, 0, 4}, {2, 0, 3}, {1}}}};
  for (const auto& [q, k, v, mask] : shapes) {
    CAPTURE(q, k, v, mask);
    AttentionNet net;
    Name scores = net.Product(net.Input(q), net.Input(k), true);
    for (int i = 0; i < 2; ++i) scores = net.Binary("add", scores, net.Input(mask));
    CHECK(net.Optimized(net.Mix(scores, net.Input(v))) == "_attention");
  }
  AttentionNet net;
  net.CheckRefused(net.Attend(net.Input({5, 4}), net.Input({6, 3}), net.Input({6, 3})));
  net.CheckRefused(net.Attend(net.Input({5, 4}), net.Input({6, 4}), net.Input({7, 3})));
}

TEST_CASE("a row that is masked everywhere gives what softmax gives") {
  const float penalty = GENERATE(-INFINITY, -3.4e38F, -1e9F);
  const int64_t queries = GENERATE(2, 30);
  std::vector<float> mask(queries * 100, 0);
  std::fill_n(mask.begin(), 190, penalty);
  AttentionNet net;
  const Name scores = net.Product(net.Input({2, queries, 4}), net.Input({2, 100, 4}), true);
  const Name masked = net.Binary("add", scores, net.Feed(MakeTensor({queries, 100}, mask)));
  CHECK(net.Optimized(net.Mix(masked, net.Input({2, 100, 4}))) == "_attention");
}

TEST_CASE("shared heads are not repeated, even where their shape is asked for") {
  AttentionNet net;
  const Name q = net.Input({2, 6, GENERATE(1, 20), 4}), x = net.Input({2, 9, 2, 4});
  const Name spread = net.Unary("unsqueeze2", x, {{"axes", {3}}});
  const auto tile = [&](const Name& from, const IntList& times) {
    return net.Unary("tile", from, {{"repeat_times", times}});
  };
  const Name sizes = net.Feed(MakeTensor<int32_t>({5}, {2, 9, -1, 3, 4}));
  for (const Name& copies :
       {tile(spread, {1, 1, 1, 3, 1}), tile(x, {3}),
        net.Op("expand_v2", {{"X", {spread}}, {"Shape", {sizes}}}), tile(x, {1, 1, 3, 1}),
        tile(x, {3, 1, 1})}) {  // these two only look like it
    const Name heads = net.Turn(net.Reshape(copies, {0, 9, 6, -1}));
    const std::string types =
        net.Optimized({net.Attend(q, heads, heads), net.Op("shape", {{"Input", {heads}}})});
    CHECK_THAT(types, Says("_unrepeated _attention") && !Says("tile") && !Says("expand") &&
                          !Says("transpose"));
  }
  const Name k = net.Turn(net.Unary("repeat_interleave", x, {{"Repeats", 3}, {"dim", 2}}));
  const Name v =
      net.Unary("repeat_interleave", net.Input({2, 3, 9, 5}), {{"Repeats", 2}, {"dim", 1}});
  CHECK(net.Optimized(net.Attend(q, k, k)) == "_attention");
  CHECK(net.Optimized(net.Attend(q, k, v)) == "_attention");
}

TEST_CASE("flash_attn takes the same kernel") {
  const int64_t queries = GENERATE(1, 3, 70);
  const bool causal = GENERATE(false, true), is_masked = GENERATE(false, true);
  AttentionNet net;
  VariableNameMap inputs = {{"q", {net.Input({2, queries, 4, 8})}},
                            {"k", {net.Input({2, 140, 2, 8})}},
                            {"v", {net.Input({2, 140, 2, 6})}}};
  if (is_masked) inputs["attn_mask"] = {net.Input({4, queries, 140})};
  CHECK(net.Optimized(net.Op("flash_attn", inputs, {{"causal", causal}})) == "_attention");
  net.CheckRefused(net.Op("flash_attn", inputs, {{"causal", true}, {"takes_earlier_keys", false}}));
}

TEST_CASE("what only resembles attention is left alone") {
  AttentionNet net;
  const Name q = net.Input({2, 6, 4}), k = net.Input({2, 6, 4}), v = net.Input({2, 6, 3});
  const auto scores = [&] { return net.Product(q, k, true); };
  const Name weights = net.Unary("softmax", scores());
  CHECK_THAT(net.Optimized({net.Product(weights, v), weights}), !Says("_attention"));
  for (const Name& result :
       {net.Product(net.Unary("softmax", scores(), {{"axis", 1}}), v),
        net.Mix(net.Scale(net.Binary("add", scores(), net.Input({6})), 2), v),
        net.Mix(net.Binary("add", scores(), net.Input({6}), 1), v),
        net.Product(net.Turn(v, {0, 2, 1}), net.Unary("softmax", scores())),
        net.Op("matmul_v2", {{"X", {net.Unary("softmax", scores())}}, {"Y", {v}}},
               {{"trans_x", true}})}) {
    CHECK_THAT(net.Optimized(result), !Says("_attention"));
  }
}

}  // namespace
}  // namespace scull::testing
