#include <atomic>
#include <cmath>
#include <thread>

#include "framework/core/cpu_context.h"
#include "framework/core/scope.h"
#include "tests/testing.h"

using namespace scull;

TEST_CASE("a shape counts its elements and refuses what cannot exist") {
  CHECK(make_ddim({2, 3, 4}).Product() == 24);
  CHECK(DDim().Product() == 1);
  CHECK(DDim{2, 0}.Product() == 0);
  CHECK(DDim{2, -1}.Product() == -1);
  CHECK(DDim{2, 3, 4}.Strides() == DDim{12, 4, 1});
  CHECK(DDim{2, 3, 4}.at(-1) == 4);
  CHECK_THROWS_WITH(DDim({2, 3}).at(2), Says("axis 2 is out of range for rank 2"));
  CHECK_THROWS_WITH(DDim({0, 1LL << 40, 1LL << 40}).Product(), Says("too many elements"));
  CHECK_THROWS_WITH(DDim::Filled(10, 1), Says("at most 9 axes"));
}

TEST_CASE("a tensor gives its data only as what it is") {
  DenseTensor tensor;
  CHECK_THROWS_WITH(tensor.data<float>(), Says("holds no data"));
  float* values = tensor.Resize({2, 3}).mutable_data<float>(CPUPlace());
  CHECK(tensor.data<float>() == values);
  CHECK_THROWS_WITH(tensor.data<int32_t>(), Says("expected a tensor of int32, got float32[2, 3]"));
  CHECK(tensor.Resize({2}).mutable_data<float>() == values);
  CHECK_THROWS_WITH(tensor.Resize({100}).data<float>(), Says("call mutable_data"));
}

TEST_CASE("0-d and empty tensors are ordinary") {
  CHECK(ToVector<float>(MakeTensor<float>({}, {7})) == std::vector<float>{7});
  const DenseTensor empty = CopyTo(MakeTensor<float>({0, 3}, std::vector<float>()), CPUPlace());
  CHECK(empty.initialized());
  CHECK(empty.dims() == DDim{0, 3});
}

TEST_CASE("sharing is by reference and copying is not") {
  DenseTensor original = MakeTensor<int32_t>({3}, {1, 2, 3});
  original.set_lod({{0, 1, 3}});
  DenseTensor shared;
  shared.ShareDataWith(original);
  const DenseTensor copy = CopyTo(original, CPUPlace());
  original.data<int32_t>()[0] = 9;
  CHECK(shared.data<int32_t>()[0] == 9);
  CHECK(copy.data<int32_t>()[0] == 1);
  CHECK(copy.lod() == LoD{{0, 1, 3}});

  DenseTensor view(DataType::kInt32, {2});
  view.ShareBufferWith(original, 1);
  CHECK(ToVector<int32_t>(view) == std::vector{2, 3});
  CHECK_THROWS_WITH(view.ShareBufferWith(original, 2), Says("does not fit"));
}

TEST_CASE("LoD must cut the tensor exactly") {
  DenseTensor tensor = MakeTensor<float>({4}, {0, 0, 0, 0});
  tensor.set_lod({{0, 2}, {0, 1, 4}});
  CHECK_NOTHROW(CheckLoD(tensor));
  for (const LoD& bad :
       {LoD{{0, 5}}, LoD{{1, 4}}, LoD{{0, 3, 2, 4}}, LoD{{0, 3}, {0, 4}}, LoD(1)}) {
    tensor.set_lod(bad);
    CHECK_THROWS_AS(CheckLoD(tensor), Error);
  }
}

TEST_CASE("float16 is exact on its own values and rounds halves to even") {
  int wrong = 0;
  for (int bits = 0; bits < 0x7c00; ++bits) {
    const auto value = [](int b) {
      return std::ldexp(b < 1024 ? b : 1024 + b % 1024, std::max(b / 1024, 1) - 25);
    };
    const auto midpoint = static_cast<float>((value(bits) + value(bits + 1)) / 2);
    const float16 half(static_cast<float>(value(bits)));
    wrong += half.bits != bits || static_cast<float>(half) != value(bits);
    wrong += float16(midpoint).bits != bits + bits % 2;
    wrong += float16(std::nextafter(midpoint, 0.0F)).bits != bits;
  }
  CHECK(wrong == 0);
  CHECK(std::isnan(static_cast<float>(float16(NAN))));
  CHECK(static_cast<float>(float16(-1e9F)) == -INFINITY);
}

TEST_CASE("a variable holds one type at a time") {
  Variable variable;
  CHECK_FALSE(variable.IsInitialized());
  *variable.GetMutable<std::string>() = "text";
  CHECK(variable.IsType<std::string>());
  CHECK_THROWS_WITH(variable.GetMutable<DenseTensor>(), Says("holds a string, not a tensor"));
  variable.Clear();
  CHECK(variable.GetMutable<SelectedRows>()->rows().empty());
}

TEST_CASE("a scope looks through its parents and never moves a variable") {
  Scope parent;
  Variable* outer = parent.Var("a");
  for (int i = 0; i < 1000; ++i) parent.Var(std::to_string(i));
  Scope& child = parent.NewScope();
  CHECK(child.FindVar("a") == outer);
  CHECK(child.Var("a") != outer);
  child.EraseVars({"a"});
  CHECK(child.FindVar("a") == outer);
  child.Var("b");
  CHECK(parent.FindVar("b") == nullptr);
  Scope stranger;
  CHECK_THROWS_WITH(stranger.DeleteScope(&child), Says("not a child"));
  CHECK_NOTHROW(parent.DeleteScope(&child));
}

TEST_CASE("places are parsed, and an unknown one is refused by name") {
  CHECK(Place::Parse("cuda:1") == CUDAPlace(1));
  CHECK(Place::Parse("cpu").is_cpu());
  CHECK_THROWS_WITH(Place::Parse("cuda:x"), Says("is not a device"));
  CHECK_THROWS_WITH(DeviceContextPool().Get(Place("abacus")),
                    Says("no back end for device 'abacus'"));
}

static int64_t SumInParallel(const CPUContext& context, int64_t count) {
  std::atomic<int64_t> sum = 0;
  context.Launch(count, [&](int64_t i) { sum += i; }, 1e5);
  return sum;
}

TEST_CASE("a parallel loop visits each index once, and passes errors on") {
  const CPUContext context({.threads = GENERATE(1, 2, 5)});
  for (const int64_t count : {0, 1, 2, 7, 1001})
    CHECK(SumInParallel(context, count) == count * (count - 1) / 2);
  CHECK_THROWS_WITH(context.Launch(
                        64, [](int64_t i) { SCULL_ENFORCE_NE(i, 63, "index"); }, 1e5),
                    Says("index: got 63"));
  CHECK(SumInParallel(context, 100) == 4950);
}

TEST_CASE("the default number of threads follows the affinity mask") {
  std::thread([] {
    testing::KeepThisThreadOn(testing::CoresOfThisThread().back());
    CHECK(CPUContext({}).threads() == 1);
  }).join();
}

TEST_CASE("idle workers sleep") {
  const CPUContext context({.threads = 3});
  SumInParallel(context, 100);
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  const double before = testing::ProcessorSeconds();  // which load does not inflate
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  CHECK(testing::ProcessorSeconds() - before < 0.02);
}

TEST_CASE("workers run only on the cores that they are given") {
  const int core = testing::CoresOfThisThread().back();
  const CPUContext context({.threads = 2, .cpus = {core}});
  std::atomic<int> is_kept = -1;
  context.ParallelFor(2, 1e6, [&](int64_t, int64_t, int worker) {
    if (worker == 1) is_kept = testing::CoresOfThisThread() == std::vector{core};
    while (is_kept < 0) std::this_thread::yield();  // leaves the other task to the worker
  });
  CHECK(is_kept == 1);
}

TEST_CASE("no more threads are used than can run, unless that is forced") {
  const std::vector<int> one_core = {testing::CoresOfThisThread().front()};
  CHECK(CPUContext({.threads = 10, .cpus = one_core}).threads() == 10);
  testing::SetEnvironment("SCULL_OVERSUBSCRIBE", nullptr);
  CHECK(CPUContext({.threads = 10, .cpus = one_core}).threads() == 1);
  CHECK(CPUContext({.threads = 1000}).threads() == CPUContext({}).threads());
  testing::SetEnvironment("SCULL_OVERSUBSCRIBE", "1");
}
