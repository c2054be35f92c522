#include <cudnn.h>

#include <array>
#include <span>

#include "kernels/common/device/library.h"
#include "kernels/cuda/status.h"

namespace scull {
namespace {

constexpr size_t kMostWorkspace = 256 << 20;
constexpr const char* kPlanning = "planning a convolution";

// Throws for a failure, and returns false for a refusal.
bool IsAccepted(cudnnStatus_t status, const char* action) {
  if (CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED) return false;
  CheckCudnn(status, action);
  return true;
}

template <typename Owner, typename Handle>
Handle Create(Owner& owner, cudnnStatus_t (*create)(Handle*)) {
  Handle handle = nullptr;
  CheckCudnn(create(&handle), kPlanning);
  owner.reset(handle);
  return handle;
}

std::array<int, 5> Narrow(const DDim& dims) {
  std::array<int, 5> narrow{};
  std::copy(dims.begin(), dims.end(), narrow.begin());
  return narrow;
}

// Winograd's method loses digits, more with larger windows, and pays only with many channels.
bool SuitsWinograd(const ConvSpec& conv) {
  return conv.window[kHeight].size == 3 && conv.taps() == 9 && conv.in.channels / conv.groups >= 32;
}

// A transposed convolution is the gradient of the one that it undoes.
class CudnnConv final : public LibraryConv {
 public:
  // Returns false if cuDNN has no way to do it.
  bool Plan(const CUDAContext& ctx, const ConvSpec& conv) {
    cudnnHandle_t handle = ctx.cudnn_handle();
    transposed_ = conv.transposed;
    return MakeDescriptors(conv, ctx.allow_tf32()) &&
           (transposed_ ? ChooseBackward(handle, conv) : ChooseForward(handle, conv));
  }

  bool Run(const CUDAContext& ctx, const float* input, const float* filter,
           float* output) const override;

  std::string Describe() const override {
    return StrCat("cuDNN ", transposed_ ? "backward" : "forward", " algorithm ", algorithm_);
  }

 private:
  using TensorDescriptor = Owned<cudnnTensorDescriptor_t, cudnnDestroyTensorDescriptor>;

  bool MakeDescriptors(const ConvSpec& conv, bool allow_tf32);
  bool ChooseForward(cudnnHandle_t handle, const ConvSpec& conv);
  bool ChooseBackward(cudnnHandle_t handle, const ConvSpec& conv);

  TensorDescriptor input_;
  TensorDescriptor output_;
  Owned<cudnnFilterDescriptor_t, cudnnDestroyFilterDescriptor> filter_;
  Owned<cudnnConvolutionDescriptor_t, cudnnDestroyConvolutionDescriptor> window_;
  bool transposed_ = false;
  int algorithm_ = 0;
  size_t workspace_bytes_ = 0;
};

bool CudnnConv::MakeDescriptors(const ConvSpec& conv, bool allow_tf32) {
  const int rank = conv.in.spatial_rank + 2;
  const auto describe = [&](TensorDescriptor& tensor, const DDim& dims) {
    return cudnnSetTensorNdDescriptor(Create(tensor, cudnnCreateTensorDescriptor), CUDNN_DATA_FLOAT,
                                      rank, Narrow(dims).data(), Narrow(dims.Strides()).data());
  };
  DDim paddings, strides, dilations;
  for (const WindowAxis& axis : std::span(conv.window).last(conv.in.spatial_rank)) {
    paddings.push_back(axis.pad_before);
    strides.push_back(axis.stride);
    dilations.push_back(axis.dilation);
  }
  cudnnConvolutionDescriptor_t window = Create(window_, cudnnCreateConvolutionDescriptor);
  const std::array statuses{
      describe(input_, conv.in.dims()),
      describe(output_, conv.out.dims()),
      cudnnSetFilterNdDescriptor(Create(filter_, cudnnCreateFilterDescriptor), CUDNN_DATA_FLOAT,
                                 CUDNN_TENSOR_NCHW, rank, Narrow(FilterDims(conv)).data()),
      cudnnSetConvolutionNdDescriptor(window, conv.in.spatial_rank, Narrow(paddings).data(),
                                      Narrow(strides).data(), Narrow(dilations).data(),
                                      CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT),
      cudnnSetConvolutionGroupCount(window, static_cast<int>(conv.groups)),
      // cuDNN's default is to use TF32.
      cudnnSetConvolutionMathType(window, allow_tf32 ? CUDNN_DEFAULT_MATH : CUDNN_FMA_MATH),
  };
  return std::ranges::all_of(statuses, [](auto status) { return IsAccepted(status, kPlanning); });
}

// Takes cuDNN's estimate of the fastest, since timing each would make every new shape slow. The FFT
// methods are left out, because they spread one large value's rounding over the whole image.
bool CudnnConv::ChooseForward(cudnnHandle_t handle, const ConvSpec& conv) {
  std::array<cudnnConvolutionFwdAlgoPerf_t, CUDNN_CONVOLUTION_FWD_ALGO_COUNT> ranked{};
  int count = 0;
  if (!IsAccepted(cudnnGetConvolutionForwardAlgorithm_v7(
                      handle, input_.get(), filter_.get(), window_.get(), output_.get(),
                      CUDNN_CONVOLUTION_FWD_ALGO_COUNT, &count, ranked.data()),
                  kPlanning)) {
    return false;
  }
  const auto works = [&](cudnnConvolutionFwdAlgo_t algorithm) {
    algorithm_ = algorithm;
    return IsAccepted(cudnnGetConvolutionForwardWorkspaceSize(handle, input_.get(), filter_.get(),
                                                              window_.get(), output_.get(),
                                                              algorithm, &workspace_bytes_),
                      kPlanning) &&
           workspace_bytes_ <= kMostWorkspace;
  };
  for (const auto& choice : std::span(ranked).first(count)) {
    const bool is_fft = choice.algo == CUDNN_CONVOLUTION_FWD_ALGO_FFT ||
                        choice.algo == CUDNN_CONVOLUTION_FWD_ALGO_FFT_TILING;
    const bool is_winograd = choice.algo == CUDNN_CONVOLUTION_FWD_ALGO_WINOGRAD ||
                             choice.algo == CUDNN_CONVOLUTION_FWD_ALGO_WINOGRAD_NONFUSED;
    if (choice.status != CUDNN_STATUS_SUCCESS || is_fft) continue;
    if ((!is_winograd || SuitsWinograd(conv)) && works(choice.algo)) return true;
  }
  return works(CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM);
}

// The same choice. Algorithm 0 adds in no fixed order, so its last bits differ from run to run: it
// is the last resort before the plain loop.
bool CudnnConv::ChooseBackward(cudnnHandle_t handle, const ConvSpec& conv) {
  std::array<cudnnConvolutionBwdDataAlgoPerf_t, CUDNN_CONVOLUTION_BWD_DATA_ALGO_COUNT> ranked{};
  int count = 0;
  if (!IsAccepted(cudnnGetConvolutionBackwardDataAlgorithm_v7(
                      handle, filter_.get(), input_.get(), window_.get(), output_.get(),
                      CUDNN_CONVOLUTION_BWD_DATA_ALGO_COUNT, &count, ranked.data()),
                  kPlanning)) {
    return false;
  }
  const auto works = [&](cudnnConvolutionBwdDataAlgo_t algorithm) {
    algorithm_ = algorithm;
    return IsAccepted(cudnnGetConvolutionBackwardDataWorkspaceSize(
                          handle, filter_.get(), input_.get(), window_.get(), output_.get(),
                          algorithm, &workspace_bytes_),
                      kPlanning) &&
           workspace_bytes_ <= kMostWorkspace;
  };
  for (const auto& choice : std::span(ranked).first(count)) {
    const bool is_winograd = choice.algo == CUDNN_CONVOLUTION_BWD_DATA_ALGO_WINOGRAD ||
                             choice.algo == CUDNN_CONVOLUTION_BWD_DATA_ALGO_WINOGRAD_NONFUSED;
    const bool suits =
        is_winograd ? SuitsWinograd(conv) : choice.algo == CUDNN_CONVOLUTION_BWD_DATA_ALGO_1;
    if (choice.status == CUDNN_STATUS_SUCCESS && suits && works(choice.algo)) return true;
  }
  return works(CUDNN_CONVOLUTION_BWD_DATA_ALGO_1) || works(CUDNN_CONVOLUTION_BWD_DATA_ALGO_0);
}

bool CudnnConv::Run(const CUDAContext& ctx, const float* input, const float* filter,
                    float* output) const {
  DenseTensor scratch(DataType::kUInt8, {static_cast<int64_t>(workspace_bytes_)});
  void* workspace = workspace_bytes_ > 0 ? ctx.Alloc(&scratch) : nullptr;
  const float one = 1;
  const float zero = 0;
  const cudnnStatus_t status =
      transposed_
          ? cudnnConvolutionBackwardData(ctx.cudnn_handle(), &one, filter_.get(), filter,
                                         input_.get(), input, window_.get(),
                                         static_cast<cudnnConvolutionBwdDataAlgo_t>(algorithm_),
                                         workspace, workspace_bytes_, &zero, output_.get(), output)
          : cudnnConvolutionForward(ctx.cudnn_handle(), &one, input_.get(), input, filter_.get(),
                                    filter, window_.get(),
                                    static_cast<cudnnConvolutionFwdAlgo_t>(algorithm_), workspace,
                                    workspace_bytes_, &zero, output_.get(), output);
  return IsAccepted(status, "convolving");
}

}  // namespace

std::unique_ptr<LibraryConv> PlanLibraryConv(const CUDAContext& ctx, const ConvSpec& conv) {
  auto plan = std::make_unique<CudnnConv>();
  return plan->Plan(ctx, conv) ? std::move(plan) : nullptr;
}

}  // namespace scull
