#include "tests/kernels/simd_testing.h"
#include "tests/ops/passes/pass_testing.h"

namespace scull::testing {
namespace {

using Name = Net::Name;

DenseTensor Pattern(const DDim& dims, DataType dtype) {
  DenseTensor values;
  float* data = values.mutable_data<float>(dims);
  for (int64_t i = 0; i < values.numel(); ++i)
    data[i] = static_cast<float>(i * i % 509 % 256 - 128);
  return TransDataType(values, dtype);
}

Name Widened(Net& net, const DenseTensor& stored, const std::optional<DDim>& scales = {}) {
  const Name wide = net.Unary("cast", net.Constant(stored), {{"out_dtype", DataType::kFloat32}});
  return scales ? net.Binary("mul", wide, net.Weight(*scales, 0.001f, 0.002f)) : wide;
}

Name Times(Net& net, const Name& x, const Name& y, bool transposed = false) {
  return net.Op("matmul_v2", {{"X", {x}}, {"Y", {y}}}, {{"trans_y", transposed}});
}

TEST_CASE("a narrow matrix goes into its product as it is stored") {
  ForEachTarget([] {
    for (const DataType dtype : {DataType::kInt8, DataType::kFloat16}) {
      for (const auto& [rows, depth, columns] :
           {std::tuple(1, 67, 16), {3, 16, 117}, {4, 300, 33}, {29, 530, 64}, {1, 21, 200}}) {
        CAPTURE(dtype, rows, depth, columns);
        Net net;
        const Name x = net.Input({rows, depth});
        const DenseTensor matrix = Pattern({depth, columns}, dtype);
        CHECK(net.Optimized(Times(net, x, Widened(net, matrix))) == "_narrow_linear");

        Name y = Times(net, x, Widened(net, matrix, DDim{columns}));
        y = net.Binary("add", net.Binary("add", y, net.Weight({columns})),
                       net.Input({rows, columns}));
        CHECK(net.Optimized(net.Unary("gelu", y)) == "_narrow_linear");

        const Name turned = Widened(net, Pattern({columns, depth}, dtype), DDim{columns, 1});
        CHECK(net.Optimized(net.Unary("relu", Times(net, x, turned, true))) == "_narrow_linear");
      }
    }
  });
}

TEST_CASE("it never becomes float32, even for a loop") {
  Net net;
  const Name state = net.Unary("assign", net.Input({2, 32}));
  const Name matrix = Widened(net, Pattern({32, 32}, DataType::kInt8), DDim{32});
  net.Loop(state, [&] { return net.Unary("tanh", Times(net, state, matrix)); });
  CHECK(net.Optimized(state).find("_narrow_linear") != std::string::npos);
  int64_t bytes = 0;
  for (const auto& [name, weight] : net.Compiled(state).weights) bytes += weight.bytes();
  CHECK(bytes < 2 * 32 * 32);
}

TEST_CASE("its product leaves a loop if it does not vary, and is not taken for attention") {
  Net net;
  const Name x = net.Input({2, 32}), state = net.Unary("assign", x);
  const auto matrix = [&] { return Widened(net, Pattern({32, 32}, DataType::kInt8), DDim{32}); };
  const Name weight = matrix();
  net.Loop(state, [&] { return net.Binary("add", state, Times(net, x, weight)); });
  const std::vector<Block> blocks = net.Compiled(state).program.blocks;
  REQUIRE(blocks.size() == 3);
  CHECK(std::ranges::count(blocks[2].ops, "_narrow_linear", &OpDesc::type) == 1);

  CHECK(net.Optimized(Times(net, net.Unary("softmax", Times(net, x, matrix())), matrix())) ==
        "_narrow_linear _softmax _narrow_linear");
}

TEST_CASE("other narrow matrices are widened at load") {
  Net net;
  const Name x = net.Input({2, 20});
  const DenseTensor levels = Pattern({20, 24}, DataType::kInt8);
  CHECK(net.Optimized(Times(net, x, Widened(net, levels, DDim{20, 1}))) == "_linear");

  const Name shared = Widened(net, levels);
  CHECK(net.Optimized({Times(net, x, shared), Times(net, x, shared)}) == "_linear _linear");

  DenseTensor halves = Pattern({20, 24}, DataType::kFloat16);
  halves.data<float16>()[7] = float16(INFINITY);
  CHECK(net.Optimized(Times(net, x, Widened(net, halves))) == "_linear");
}

}  // namespace
}  // namespace scull::testing
