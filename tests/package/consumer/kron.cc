// A plug-in that supplies an op that Scull's first release lacked: Paddle's Kronecker product.

#include <scull/scull.h>

using namespace scull;

static void KronShape(InferShapeContext& context) {
  const DDim& x = context.GetInputDim("X");
  const DDim& y = context.GetInputDim("Y");
  SCULL_ENFORCE(x.size() == 2 && y.size() == 2, "X and Y must be matrices");
  context.SetOutputDim("Out", {x[0] * y[0], x[1] * y[1]});
}

SCULL_PURE_OP(kron, "Each element of X times all of Y.")
    .Input("X")
    .Input("Y")
    .Output("Out")
    .Shape(KronShape)
    .Pir();

template <typename T, typename Context>
void KronOfMatrices(const Context& ctx, const DenseTensor& x, const DenseTensor& y,
                    DenseTensor* out) {
  const T* a = x.data<T>();
  const T* b = y.data<T>();
  T* result = ctx.template Alloc<T>(out);
  const int64_t x_width = x.dims()[1];
  const int64_t height = y.dims()[0];
  const int64_t width = y.dims()[1];
  ctx.Launch(out->numel(), [=](int64_t i) {
    const int64_t row = i / (x_width * width);
    const int64_t column = i % (x_width * width);
    result[i] =
        a[row / height * x_width + column / width] * b[row % height * width + column % width];
  });
}

SCULL_REGISTER_KERNEL(kron, CPU, ALL_LAYOUT, KronOfMatrices, float);
