// Convolutions through cuDNN's graph interface.

#include <array>

#include "kernels/cuda/cuda_queue.h"
#include "kernels/cuda/cudnn_descriptor.h"

namespace scull {
namespace {

constexpr int64_t kMostWorkspace = 256 << 20;

enum TensorId : int64_t { kInput = 1, kFilter, kOutput };

// cuDNN lists the channels second wherever they lie.
DDim ChannelsSecond(Image image) {
  image.channels_last = false;
  return image.dims();
}

CudnnDescriptor DescribeTensor(const Convolution& job, int64_t id, const DDim& dims) {
  DDim strides = dims.Strides();
  if (job.spec.in.channels_last) {
    for (int axis = 2; axis < dims.size(); ++axis) strides[axis] *= dims[1];
    strides[1] = 1;
  }
  const bool is_half = job.dtype == DataType::kFloat16;
  return CudnnDescriptor(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
      .Set(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE,
           is_half ? CUDNN_DATA_HALF : CUDNN_DATA_FLOAT)
      .Set(CUDNN_ATTR_TENSOR_DIMENSIONS, dims)
      .Set(CUDNN_ATTR_TENSOR_STRIDES, strides)
      .Set(CUDNN_ATTR_TENSOR_UNIQUE_ID, CUDNN_TYPE_INT64, id)
      .Set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, CUDNN_TYPE_INT64, int64_t{16})
      .Finalize();
}

CudnnDescriptor DescribeWindow(const ConvSpec& conv) {
  DDim paddings, strides, dilations;
  for (const WindowAxis& axis : std::span(conv.window).last(conv.in.spatial_rank)) {
    paddings.push_back(axis.pad_before);
    strides.push_back(axis.stride);
    dilations.push_back(axis.dilation);
  }
  return CudnnDescriptor(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR)
      .Set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT)
      .Set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, CUDNN_CROSS_CORRELATION)
      .Set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, CUDNN_TYPE_INT64, int64_t{conv.in.spatial_rank})
      .Set(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, paddings)
      .Set(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, paddings)
      .Set(CUDNN_ATTR_CONVOLUTION_DILATIONS, dilations)
      .Set(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, strides)
      .Finalize();
}

// A transposed convolution is the gradient of the one that it undoes.
CudnnDescriptor DescribeOperation(const Convolution& job) {
  const bool back = job.spec.transposed;
  return CudnnDescriptor(back ? CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR
                              : CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR)
      .SetPart(back ? CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY
                    : CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X,
               DescribeTensor(job, kInput, ChannelsSecond(job.spec.in)))
      .SetPart(back ? CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W
                    : CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W,
               DescribeTensor(job, kFilter, FilterDims(job.spec)))
      .SetPart(back ? CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX
                    : CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y,
               DescribeTensor(job, kOutput, ChannelsSecond(job.spec.out)))
      .SetPart(back ? CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC
                    : CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC,
               DescribeWindow(job.spec))
      .Set(back ? CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_ALPHA
                : CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA,
           CUDNN_TYPE_FLOAT, 1.0F)
      .Set(back ? CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_BETA
                : CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA,
           CUDNN_TYPE_FLOAT, 0.0F)
      .Finalize();
}

// The last resort is an engine whose last bits differ from run to run.
bool IsSuitable(const CudnnDescriptor& config, const Convolution& job, bool allow_tf32,
                bool is_last_resort) {
  const CudnnDescriptor engine =
      config.GetParts(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_BACKEND_ENGINE_DESCRIPTOR, 1).at(0);
  std::array<cudnnBackendBehaviorNote_t, CUDNN_BEHAVIOR_NOTE_TYPE_COUNT> behaviours{};
  for (const auto note : engine.Get(CUDNN_ATTR_ENGINE_BEHAVIOR_NOTE, CUDNN_TYPE_BEHAVIOR_NOTE,
                                    std::span<cudnnBackendBehaviorNote_t>(behaviours))) {
    // That takes a large part of a second, at each new shape.
    if (note == CUDNN_BEHAVIOR_NOTE_RUNTIME_COMPILATION) return false;
  }
  const bool is_exact = job.dtype == DataType::kFloat32 && !allow_tf32;
  const auto is_ruled_out = [&](cudnnBackendNumericalNote_t note) {
    if (note == CUDNN_NUMERICAL_NOTE_TENSOR_CORE) return is_exact;
    if (note == CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC) return !is_last_resort;
    return note == CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS || note == CUDNN_NUMERICAL_NOTE_FFT ||
           note == CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION ||
           note == CUDNN_NUMERICAL_NOTE_WINOGRAD;
  };
  std::array<cudnnBackendNumericalNote_t, CUDNN_NUMERICAL_NOTE_TYPE_COUNT> notes{};
  return std::ranges::none_of(
      engine.Get(CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE,
                 std::span<cudnnBackendNumericalNote_t>(notes)),
      is_ruled_out);
}

class CudnnConv final : public LibraryPlan<Convolution> {
 public:
  explicit CudnnConv(CudnnDescriptor plan) : plan_(std::move(plan)) {
    plan_.Get(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64,
              std::span(&workspace_bytes_, 1));
  }

  int64_t workspace_bytes() const { return workspace_bytes_; }

  bool Run(const CUDAContext& ctx, const Convolution& job) const override {
    std::vector<int64_t> ids{kInput, kFilter, kOutput};
    std::vector<const void*> addresses{job.input, job.filter, job.output};
    DenseTensor scratch(DataType::kUInt8, {workspace_bytes_});
    CudnnDescriptor arguments(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR);
    arguments.SetList(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, CUDNN_TYPE_INT64, std::span(ids))
        .SetList(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, std::span(addresses))
        .Set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR,
             workspace_bytes_ > 0 ? ctx.Alloc(&scratch) : nullptr)
        .Finalize();
    return IsAccepted(cudnnBackendExecute(ctx.cudnn_handle(), plan_.get(), arguments.get()),
                      "convolving");
  }

 private:
  CudnnDescriptor plan_;
  int64_t workspace_bytes_ = 0;
};

}  // namespace

// Takes cuDNN's estimate of the fastest, since timing each would make every new shape slow.
std::shared_ptr<LibraryPlan<Convolution>> PlanInLibrary(const CUDAContext& ctx,
                                                        const Convolution& job) {
  constexpr int kMostChoices = 48;
  cudnnHandle_t handle = ctx.cudnn_handle();
  const CudnnDescriptor graph =
      CudnnDescriptor(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)
          .SetPart(CUDNN_ATTR_OPERATIONGRAPH_OPS, DescribeOperation(job))
          .Set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, handle)
          .Finalize();
  for (const auto& [mode, is_last_resort] :
       {std::pair(CUDNN_HEUR_MODE_A, false), std::pair(CUDNN_HEUR_MODE_FALLBACK, false),
        std::pair(CUDNN_HEUR_MODE_FALLBACK, true)}) {
    CudnnDescriptor advice(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
    advice.SetPart(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph)
        .Set(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, mode);
    if (advice.Finalize().is_refused()) continue;
    for (const CudnnDescriptor& config : advice.GetParts(
             CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, kMostChoices)) {
      if (!IsSuitable(config, job, ctx.allow_tf32(), is_last_resort)) continue;
      CudnnDescriptor plan(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
      plan.Set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, handle)
          .SetPart(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, config);
      if (plan.Finalize().is_refused()) continue;
      auto conv = std::make_shared<CudnnConv>(std::move(plan));
      if (conv->workspace_bytes() <= kMostWorkspace) return conv;
    }
  }
  return nullptr;
}

}  // namespace scull
