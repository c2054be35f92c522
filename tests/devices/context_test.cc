// What every back end promises: memory, copies, errors, and the file ops on top of them.

#include <numeric>
#include <thread>

#include "framework/formats/npy.h"
#include "tests/devices/device_testing.h"

namespace scull::testing {
namespace {

bool SameBytes(const DenseTensor& a, const DenseTensor& b) {
  const auto bytes = [](const DenseTensor& host) {
    return std::string(static_cast<const char*>(host.raw_data()), host.bytes());
  };
  return ToString(a) == ToString(b) && a.lod() == b.lod() &&
         bytes(CopyTo(a, CPUPlace())) == bytes(CopyTo(b, CPUPlace()));
}

DenseTensor Count(int64_t size, int32_t first = 0) {
  DenseTensor tensor;
  int32_t* elements = tensor.mutable_data<int32_t>(DDim{size});
  std::iota(elements, elements + size, first);
  return tensor;
}

TEST_CASE("tensors of every size go to the device, across it and back") {
  const DenseTensor host = Count(GENERATE(0, 1, 1000, 5'000'001));
  const DenseTensor there = CopyTo(CopyTo(host, Device()), Device());
  CHECK(there.place() == Device());
  CHECK(SameBytes(there, host));
}

TEST_CASE("the host may change its memory as soon as a copy has been queued") {
  constexpr int kSize = 100'003;
  DeviceContextPool pool;
  DenseTensor host = Count(kSize);
  std::vector<DenseTensor> copies(60);
  for (int i = 0; i < std::ssize(copies); ++i) {
    std::iota(host.data<int32_t>(), host.data<int32_t>() + kSize, i);
    pool.Copy(host, Device(), &copies[i]);
  }
  pool.Get(Device())->Wait();
  for (int i = 0; i < std::ssize(copies); ++i) CHECK(SameBytes(copies[i], Count(kSize, i)));
}

TEST_CASE("a tensor outlives the context and the thread that made it") {
  const Place place = Device();
  DenseTensor kept;
  std::thread([&] { kept = CopyTo(Count(1000), place); }).join();
  CHECK(SameBytes(kept, Count(1000)));
}

TEST_CASE("a device number that is too high is an error") {
  const Place missing(Device().kind(), 999);
  CHECK_THROWS_WITH(Predictor("examples/digits/model", {.place = missing}),
                    Says(StrCat("cannot use ", missing)));
}

TEST_CASE("running out of memory is an error that does no harm") {
  DenseTensor huge(DataType::kUInt8, {int64_t{1} << 44});
  const auto allocate = [&] { huge.mutable_data<uint8_t>(Device()); };
  CHECK_THROWS_WITH(allocate(), Says(StrCat("out of memory on ", Device())));
  CHECK(CodeOf(allocate) == StatusCode::kResourceExhausted);
  CHECK(SameBytes(CopyTo(Count(10), Device()), Count(10)));
}

TEST_CASE("a bad index found on the device fails that run alone") {
  const OpDesc gather{"gather", {{"X", {"x"}}, {"Index", {"ids"}}}, {{"Out", {"out"}}}};
  Predictor predictor(MakeModel({"x", "ids"}, {gather}), {.place = Device()});
  const auto run = [&](int64_t id) {
    return ToVector<float>(predictor.Run(
        {{"x", MakeTensor<float>({3}, {5, 6, 7})}, {"ids", MakeTensor<int64_t>({1}, {id})}})[0]);
  };
  CHECK_THROWS_WITH(run(1'000'000), Says("is 1000000, outside [0, 3)"));
  CHECK(run(2) == std::vector<float>{7});
}

TEST_CASE("of many bad indices, the first is reported") {
  const auto gather = [](const char* ids, const char* to) -> OpDesc {
    return {"gather", {{"X", {"x"}}, {"Index", {ids}}}, {{"Out", {to}}}};
  };
  Predictor predictor(
      MakeModel({"x", "ids"},
                {gather("ids", "a"), Unary("scale", "ids", "doubled", {{"scale", 2.0F}}),
                 gather("doubled", "b"), Binary("elementwise_add", "a", "b", "out")}),
      {.place = Device()});
  const NamedTensors feeds{{"x", Noise({700, 3})},
                           {"ids", TransDataType(Count(100'000), DataType::kInt64)}};
  CHECK_THROWS_WITH(predictor.Run(feeds), Says("is 700, outside [0, 700)"));
  CHECK_THROWS_WITH(predictor.Run({{"x", Noise({801, 3})}}), Says("is 801, outside [0, 801)"));
}

TEST_CASE("the file ops read to the device and write from it") {
  const TempFolder folder;
  const std::vector<std::string> names{"large", "empty", "scalar", "rows", "last"};
  Scope saved;
  const auto tensor = [](Scope& scope, const std::string& name) -> DenseTensor& {
    return *scope.Var(name)->GetMutable<DenseTensor>();
  };
  tensor(saved, "large") = CopyTo(Noise({5'000'003}), Device());  // more than all staging buffers
  tensor(saved, "empty") = CopyTo(Noise({0, 3}), Device());
  tensor(saved, "scalar") = CopyTo(Noise({}), Device());
  tensor(saved, "rows") = CopyTo(Noise({5, 7}), Device());
  tensor(saved, "rows").set_lod({{0, 2, 5}});
  tensor(saved, "last") = CopyTo(Count(1001), Device());
  const AttributeMap path{{"file_path", folder / "weights"}};
  OpRegistry::CreateOp("save_combine", {{"X", names}}, {}, path)->Run(saved, Device());

  const bool as_fp16 = GENERATE(false, true);
  AttributeMap attrs = path;
  attrs["load_as_fp16"] = as_fp16;
  Scope loaded;
  OpRegistry::CreateOp("load_combine", {}, {{"Out", names}}, attrs)->Run(loaded, Device());
  for (const std::string& name : names) {
    INFO(name);
    const DenseTensor& want = tensor(saved, name);
    CHECK(tensor(loaded, name).place() == Device());
    CHECK(
        SameBytes(tensor(loaded, name), as_fp16 ? TransDataType(want, DataType::kFloat16) : want));
  }

  attrs = path;
  attrs["seek"] = 4'000'000;
  attrs["shape"] = LongList{2, 3};
  OpRegistry::CreateOp("load", {}, {{"Out", {"slice"}}}, attrs)->Run(loaded, Device());
  DenseTensor slice(DataType::kFloat32, {2, 3});
  slice.ShareBufferWith(tensor(saved, "large"), 4'000'000);
  CHECK(SameBytes(tensor(loaded, "slice"), slice));
}

TEST_CASE("the demo model gives Paddle's answers, in clones on several threads") {
  const NamedTensors feeds{{"image", ReadNpy("examples/digits/images.npy")}};
  std::vector<Predictor> clones;
  {
    const Predictor first("examples/digits/model",
                          {.place = Device(), .optimize = GENERATE(false, true)});
    for (int i = 0; i < 3; ++i) clones.push_back(first.Clone());
  }
  std::vector<std::thread> threads;
  for (Predictor& clone : clones) {
    threads.emplace_back([&] {
      for (int run = 0; run < 6; ++run) clone.Run(feeds);
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (Predictor& clone : clones) {
    CHECK(Distance(clone.Output(0), ReadNpy("examples/digits/probabilities.npy")) < 1e-5);
    clone.ShrinkMemory();
    CHECK(Distance(clone.Run()[0], ReadNpy("examples/digits/probabilities.npy")) < 1e-5);
  }
}

}  // namespace
}  // namespace scull::testing
