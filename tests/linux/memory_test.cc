// Counts the heap from outside, by standing in for the C library's allocator.

#include <malloc.h>

#include <atomic>
#include <cerrno>
#include <random>

#include "api/maths.h"
#include "api/predictor.h"
#include "api/save.h"
#include "framework/formats/byte_source.h"
#include "framework/formats/npy.h"
#include "tests/testing.h"

using namespace scull;

#if defined(__GLIBC__) && !defined(SCULL_SANITIZER)

namespace {

std::atomic<int64_t> allocations = 0;
std::atomic<size_t> largest_allocation = 0;  // of a tensor

int64_t HeapBytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<int64_t>(heap.uordblks + heap.hblkhd);
}

Model Convolutions() {
  ProgramBuilder builder;
  Value x = builder.Input("x", DataType::kFloat32, {1, 8, 8, -1});
  for (const char* name : {"a", "b", "c"}) {
    const Value filter = builder.Parameter(name, MakeTensor({8, 8, 1, 1}, FloatList(64, 0.1F)));
    x = Relu(builder.Op("conv2d", {{"Input", x}, {"Filter", filter}})) + x;
  }
  builder.Output(x);
  return builder.Build();
}

}  // namespace

extern "C" void* __libc_malloc(size_t);
extern "C" void* __libc_memalign(size_t, size_t);

extern "C" void* malloc(size_t size) {
  ++allocations;
  return __libc_malloc(size);
}

extern "C" int posix_memalign(void** pointer, size_t alignment, size_t size) {
  ++allocations;
  if (size > largest_allocation) largest_allocation = size;
  *pointer = __libc_memalign(alignment, size);
  return *pointer ? 0 : ENOMEM;
}

TEST_CASE("a repeated run of a CNN allocates nothing") {
  Predictor predictor("examples/digits/model",
                      {.threads = GENERATE(1, 2), .optimize = GENERATE(true, false)});
  predictor.Input(0) = ReadNpy("examples/digits/images.npy");
  allocations = 0;
  predictor.Run();
  REQUIRE(allocations > 0);  // or else the counter is not in the way
  allocations = 0;
  for (int run = 0; run < 3; ++run) predictor.Run();
  CHECK(allocations == 0);
}

TEST_CASE("a repeated run of shape arithmetic and data movement allocates nothing") {
  ProgramBuilder builder;
  const Value x = builder.Input("x", DataType::kFloat32, {2, 3, 4});
  const Value turned = builder.Op("transpose2", {{"X", x}}, {{"axis", {2, 0, 1}}});
  const Value shape = builder.Op("shape", {{"Input", turned}});
  const Value ones = builder.Op("fill_constant", {{"ShapeTensor", shape}}, {{"value", 1.0F}});
  const Value joined = builder.Op("concat", {{"X", {turned, ones}}}, {{"axis", 1}});
  const Value part =
      builder.Op("slice", {{"Input", joined}}, {{"axes", {1}}, {"starts", {1}}, {"ends", {3}}});
  builder.Output(builder.Op("reshape2", {{"X", part}, {"Shape", shape}}));

  Predictor predictor(builder.Build(), {.threads = 1, .optimize = GENERATE(true, false)});
  predictor.Input(0) = MakeTensor({2, 3, 4}, FloatList(24, 2));
  predictor.Run();
  allocations = 0;
  for (int run = 0; run < 3; ++run) predictor.Run();
  CHECK(allocations == 0);
}

TEST_CASE("memory levels off at what the widest input needs, and can be given back") {
  constexpr int64_t kWidest = 2048;
  constexpr int64_t kOneImage = 8 * 8 * kWidest * sizeof(float);
  const DenseTensor pixels = MakeTensor({8 * 8 * kWidest}, FloatList(8 * 8 * kWidest, 1));
  const auto growth = [&](Predictor& predictor, int runs, const auto& next_width) {
    const int64_t before = HeapBytes();
    for (int run = 0; run < runs; ++run) {
      (predictor.Input(0) = pixels).Resize({1, 8, 8, next_width()});
      predictor.Run();
    }
    return HeapBytes() - before;
  };
  Predictor widest_only(Convolutions(), {.threads = 1});
  const int64_t needed = growth(widest_only, 1, [] { return kWidest; });
  REQUIRE(needed > kOneImage);

  Predictor predictor(Convolutions(), {.threads = 1});
  const int64_t at_rest = HeapBytes();
  std::mt19937 random(1);
  CHECK(growth(predictor, 10'000, [&] { return 1 + static_cast<int64_t>(random() % kWidest); }) <=
        needed * 1.1);
  predictor.ShrinkMemory();
  CHECK(HeapBytes() - at_rest < kOneImage * 1.25);  // the last output stays readable
}

TEST_CASE("trimming gives back what one large input took, and keeps what runs keep needing") {
  Predictor predictor(Convolutions(), {.threads = 1});
  const DenseTensor pixels = MakeTensor({64 * 4096}, FloatList(64 * 4096, 1));
  const auto freed_after = [&](int64_t width) {
    (predictor.Input(0) = pixels).Resize({1, 8, 8, width});
    predictor.Run();
    const int64_t before = HeapBytes();
    predictor.TrimMemory();
    return before - HeapBytes();
  };
  freed_after(100);
  for (const int64_t width : {100, 120, 60, 100}) CHECK(freed_after(width) == 0);
  CHECK(freed_after(4096) >= static_cast<int64_t>(pixels.bytes()));
  for (const int64_t width : {100, 4096, 100, 4096}) CHECK(freed_after(width) == 0);
  int64_t freed = 0;
  for (int run = 0; run < 8; ++run) freed += freed_after(100);
  CHECK(freed >= static_cast<int64_t>(pixels.bytes()));
}

TEST_CASE("folding at load stays within the limit, its temporaries and all its bodies too") {
  constexpr int64_t kLimit = 4 << 20;
  const auto ones = [](const std::string& name, const LongList& shape) {
    return OpDesc{"fill_constant", {}, {{"Out", {name}}}, {{"shape", shape}, {"value", 1.0F}}};
  };
  Model model;
  std::vector<Block>& blocks = model.program.blocks;
  SECTION("a temporary") {
    blocks[0].ops = {ones("column", {4000, 1}),
                     ones("row", {1, 4000}),
                     {"multi_dot", {{"X", {"column", "row", "column"}}}, {{"Out", {"y"}}}}};
  }
  SECTION("slices of large constants") {
    model.program.AddFeed("y", 0);
    for (int i = 0; i < 40; ++i) {
      const std::string name = StrCat("ones", i);
      blocks[0].ops.push_back(ones(name, {200'000}));
      for (const int end : {5000, 100}) {
        blocks[0].ops.push_back({"slice",
                                 {{"Input", {name}}},
                                 {{"Out", {name}}},
                                 {{"axes", {0}}, {"starts", {0}}, {"ends", {end}}}});
      }
      blocks[0].ops.push_back({"elementwise_max", {{"X", {"y"}}, {"Y", {name}}}, {{"Out", {"y"}}}});
    }
  }
  SECTION("many bodies") {
    model.program.AddFeed("y", 0);
    for (int body = 1; body <= 40; ++body) {
      const std::string name = StrCat("ones", body);
      blocks.push_back(
          {.parent = 0,
           .ops = {ones(name, {200'000}),
                   {"elementwise_add", {{"X", {"y"}}, {"Y", {name}}}, {{"Out", {"y"}}}}}});
      blocks[0].ops.push_back({"conditional_block", {}, {}, {{"sub_block", BlockIndex{body}}}});
    }
  }
  model.program.AddFetch("y", 0);
  const int64_t before = HeapBytes();
  largest_allocation = 0;
  const Predictor predictor(model, {.threads = 1, .limits = {.max_activation_bytes = kLimit}});
  CHECK(largest_allocation <= kLimit);
  CHECK(HeapBytes() - before <= 2 * kLimit);
}

TEST_CASE("a model read from memory without a copy holds its weights once") {
  const testing::TempFolder folder;
  ProgramBuilder builder;
  builder.Output(MatMul(builder.Input("x", DataType::kFloat32, {1, 1024}),
                        builder.Parameter("w", MakeTensor({1024, 1024}, FloatList(1 << 20, 1)))));
  SaveModel(builder.Build(), folder / "m");
  const std::string program = ByteSource::File(folder / "m.pdmodel").ReadAll();
  const std::string weights = ByteSource::File(folder / "m.pdiparams").ReadAll();
  const int64_t before = HeapBytes();
  const Predictor predictor = Predictor::FromMemoryWithoutCopy(program, weights);
  CHECK(HeapBytes() - before < std::ssize(weights) * 5 / 4);
}

#else

TEST_CASE("the heap is counted") { testing::SkipProgram("this build has another allocator"); }

#endif
