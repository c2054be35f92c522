// A device against the CPU's plain kernels, at sizes that the op cases are too small for: these
// select teams, sorts and the libraries' algorithms. fused_test.cc has the fused ops.

#include "tests/devices/device_testing.h"

namespace scull::testing {
namespace {

void CompareOne(const std::string& type, const DDim& dims, const AttributeMap& attrs,
                const std::string& output = "Out") {
  INFO(type << " of " << ToString(dims));
  Compare(MakeModel({"x"}, {{type, {{"X", {"x"}}}, {{output, {"out"}}}, attrs}}),
          {{"x", Noise(dims)}}, false);
}

TEST_CASE("rows of every length are reduced") {
  const int64_t length = GENERATE(1, 31, 32, 33, 1023, 1024, 4099);
  for (const int axis : {1, 2}) {
    const DDim dims = axis == 1 ? DDim{3, length, 5} : DDim{3, 5, length};
    CompareOne("softmax", dims, {{"axis", axis}});
    CompareOne("arg_max", dims, {{"axis", axis}});
    CompareOne("layer_norm", dims, {{"begin_norm_axis", axis}}, "Y");
    for (const char* type : {"reduce_sum", "reduce_mean", "reduce_max", "reduce_min"}) {
      CompareOne(type, dims, {{"dim", IntList{0, axis}}});
    }
  }
  for (const std::string format : {"NCHW", "NHWC"}) {
    CompareOne("pool2d", format == "NCHW" ? DDim{2, 3, 1, length} : DDim{2, 1, length, 3},
               {{"pooling_type", "avg"},
                {"ksize", IntList{1, 1}},
                {"global_pooling", true},
                {"data_format", format}});
  }
}

TEST_CASE("a tie goes to the first of the largest, whichever thread finds it") {
  std::vector<float> row(5000);
  row[4000] = row[2049] = row[1030] = 1;
  const OpDesc search{"arg_max", {{"X", {"x"}}}, {{"Out", {"out"}}}, {{"axis", 0}}};
  Predictor predictor(MakeModel({"x"}, {search}), {.place = Device()});
  CHECK(ToVector<int64_t>(predictor.Run({{"x", MakeTensor({5000}, row)}})[0])[0] == 1030);
}

TEST_CASE("more elements than a grid has threads are all visited") {
  CompareOne("relu", {(1 << 24) + 3}, {});
}

TEST_CASE("matrices multiply in every orientation") {
  const bool flip_x = GENERATE(false, true), flip_y = GENERATE(false, true);
  const DDim x = flip_x ? DDim{2, 3, 130, 37} : DDim{2, 3, 37, 130};
  const OpDesc product{"matmul_v2",
                       {{"X", {"x"}}, {"Y", {"y"}}},
                       {{"Out", {"out"}}},
                       {{"trans_x", flip_x}, {"trans_y", flip_y}}};
  for (DDim y : {DDim{}, DDim{3}, DDim{2, 1}}) {
    y.push_back(flip_y ? 65 : 130);
    y.push_back(flip_y ? 130 : 65);
    Compare(MakeModel({"x", "y"}, {product}), {{"x", Noise(x)}, {"y", Noise(y)}}, false);
    const Model layer = MakeModel({"x"}, {product}, {{"y", Noise(y)}});
    Compare(layer, {{"x", Noise(x)}}, true);
    Compare(layer, {{"x", Noise(x)}}, true, kInHalf);
  }
}

TEST_CASE("a convolution may read a view that starts at any element") {
  DenseTensor view(DataType::kFloat32, {1, 4, 9, 9});
  view.ShareBufferWith(CopyTo(Noise({400}), Device()), 1);
  const OpDesc conv{"conv2d", {{"Input", {"x"}}, {"Filter", {"w"}}}, {{"Output", {"out"}}}};
  Compare(MakeModel({"x"}, {conv}, {{"w", Noise({6, 4, 3, 3})}}), {{"x", view}}, false);
}

DenseTensor Ids(const DDim& dims, int64_t size) {
  static std::mt19937 random;
  DenseTensor ids;
  int64_t* elements = ids.mutable_data<int64_t>(dims);
  std::generate_n(elements, ids.numel(), [&] { return static_cast<int64_t>(random() % size); });
  return ids;
}

TEST_CASE("lines of every length are ranked, and equal elements keep their order") {
  const DDim dims = GENERATE(DDim{1, 70001, 1}, DDim{3, 700, 2}, DDim{40, 9, 1});
  const bool descending = GENERATE(false, true);
  const NamedTensors feeds{{"x", TransDataType(Ids(dims, 300), DataType::kFloat32)}};
  const OpDesc sort{"argsort",
                    {{"X", {"x"}}},
                    {{"Out", {"sorted"}}, {"Indices", {"out"}}},
                    {{"axis", 1}, {"descending", descending}, {"stable", true}}};
  const Model sorting = MakeModel({"x"}, {sort});
  const std::vector<int64_t> order = ToVector<int64_t>(Predictor(sorting).Run(feeds)[0]);
  CHECK(ToVector<int64_t>(Predictor(sorting, {.place = Device()}).Run(feeds)[0]) == order);

  for (const int64_t k : {int64_t{5}, dims[1] / 2}) {
    const OpDesc top{
        "top_k_v2", sort.inputs, sort.outputs, {{"axis", 1}, {"largest", descending}, {"k", k}}};
    std::vector<int64_t> first;
    for (int64_t i = 0; i < std::ssize(order); ++i) {
      if (i / dims[2] % dims[1] < k) first.push_back(order[i]);
    }
    CHECK(ToVector<int64_t>(
              Predictor(MakeModel({"x"}, {top}), {.place = Device()}).Run(feeds)[0]) == first);
  }
}

TEST_CASE("updates that meet in a row are merged as the CPU merges them, to the last bit") {
  const auto check = [](const OpDesc& op, const DDim& ids, const DDim& updates) {
    const Model model = MakeModel({"x", "ids", "u"}, {op});
    const NamedTensors feeds{{"x", Noise({300, 7})}, {"ids", Ids(ids, 280)}, {"u", Noise(updates)}};
    INFO(op.type);
    Compare(model, feeds, false);
    CHECK(Distance(Predictor(model, {.place = Device()}).Run(feeds)[0],
                   Predictor(model).Run(feeds)[0]) == 0);
  };
  for (const bool overwrite : {false, true}) {
    check({"scatter",
           {{"X", {"x"}}, {"Ids", {"ids"}}, {"Updates", {"u"}}},
           {{"Out", {"out"}}},
           {{"overwrite", overwrite}}},
          {9000}, {9000, 7});
  }
  check({"scatter_nd_add",
         {{"X", {"x"}}, {"Index", {"ids"}}, {"Updates", {"u"}}},
         {{"Out", {"out"}}}},
        {900, 1}, {900, 7});
}

TEST_CASE("recurrent layers agree over many steps") {
  const auto [mode, gates] = GENERATE(table<std::string, int64_t>({{"LSTM", 4}, {"GRU", 3}}));
  constexpr int64_t kSize = 48, kBatch = 5;
  NamedTensors weights{{"h", Noise({4, kBatch, kSize})}};
  std::vector<std::string> names;
  for (int i = 0; i < 16; ++i) {
    const int64_t depth = i % 2 == 1 ? kSize : i < 4 ? 30 : 2 * kSize;
    weights[names.emplace_back(StrCat("w", i))] =
        Noise(i < 8 ? DDim{gates * kSize, depth} : DDim{gates * kSize}, 0.2F);
  }
  OpDesc rnn{"rnn",
             {{"Input", {"x"}}, {"PreState", {"h"}}, {"WeightList", names}},
             {{"Out", {"out"}}, {"State", {"last"}}},
             {{"mode", mode}, {"hidden_size", kSize}, {"num_layers", 2}, {"is_bidirec", true}}};
  if (mode == "LSTM") {
    rnn.inputs["PreState"].push_back("h");
    rnn.outputs["State"].push_back("memory");
  }
  Compare(MakeModel({"x"}, {rnn}, weights), {{"x", Noise({40, kBatch, 30})}}, false);
}

}  // namespace
}  // namespace scull::testing
