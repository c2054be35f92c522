// Stands in for BLAS and a convolution library, and refuses what they would refuse.

#include <climits>

#include "kernels/common/device/library.h"
#include "kernels/common/nn/direct_conv.h"

namespace scull {
namespace {

// Every library declines something.
constexpr int64_t kMostDilation = 64;

void Require(bool condition, const char* what) {
  if (!condition) Fail(StatusCode::kInternal, "a library was given ", what);
}

template <typename T>
T At(const typename Gemm<T>::Operand& matrix, int64_t batch, int64_t row, int64_t column) {
  if (matrix.transposed) std::swap(row, column);
  return matrix.data[batch * matrix.stride + column * matrix.leading + row];
}

template <typename T>
void Multiply(const MockContext& ctx, const Gemm<T>& gemm) {
  Require(gemm.m > 0 && gemm.n > 0 && gemm.k > 0 && gemm.batch > 0, "an empty product");
  Require(gemm.a.leading >= (gemm.a.transposed ? gemm.k : gemm.m) &&
              gemm.b.leading >= (gemm.b.transposed ? gemm.n : gemm.k),
          "columns that overlap");
  ctx.Launch(int64_t{gemm.batch} * gemm.n * gemm.m, [gemm](int64_t i) {
    const int64_t row = i % gemm.m;
    const int64_t column = i / gemm.m % gemm.n;
    const int64_t batch = i / gemm.m / gemm.n;
    T sum = 0;
    for (int k = 0; k < gemm.k; ++k) {
      sum += At<T>(gemm.a, batch, row, k) * At<T>(gemm.b, batch, k, column);
    }
    gemm.c[i] = gemm.alpha * sum;
  });
}

class MockConv final : public LibraryConv {
 public:
  explicit MockConv(const ConvSpec& conv) : conv_(conv) {}

  bool Run(const MockContext& ctx, const float* input, const float* filter,
           float* output) const override {
    Require(IsAligned(input) && IsAligned(filter) && IsAligned(output), "a misaligned address");
    const int64_t width = conv_.out.size[kWidth];  // whole rows, for speed
    ctx.Launch(conv_.out.dims().Product() / width,
               AtEachRun<ConvolveRun<float>>{conv_.out, width, {conv_, input, filter, {}, output}});
    return true;
  }

  std::string Describe() const override { return "mock library"; }

 private:
  ConvSpec conv_;
};

}  // namespace

void RunGemm(const MockContext& ctx, const Gemm<float>& gemm) { Multiply(ctx, gemm); }
void RunGemm(const MockContext& ctx, const Gemm<double>& gemm) { Multiply(ctx, gemm); }

std::unique_ptr<LibraryConv> PlanLibraryConv(const MockContext&, const ConvSpec& conv) {
  Require(!conv.in.channels_last && !conv.out.channels_last, "images with their channels last");
  for (const DDim& dims : {conv.in.dims(), conv.out.dims(), FilterDims(conv)}) {
    Require(dims.size() >= 4 && dims.Product() > 0 && dims.Product() <= INT_MAX, "a bad shape");
  }
  for (int at = 0; at < 3; ++at) {
    const WindowAxis& axis = conv.window[at];
    const int64_t room = FieldOf(conv).size[at] + 2 * axis.pad_before - axis.extent();
    Require(room >= 0 && StopsOf(conv).size[at] == 1 + room / axis.stride, "uneven padding");
    if (axis.dilation > kMostDilation) return nullptr;
  }
  return std::make_unique<MockConv>(conv);
}

}  // namespace scull
