// Matrix products through cuBLASLt, which lets its choice of kernel be kept.

#include <cublasLt.h>

#include "kernels/cuda/cuda_queue.h"

namespace scull {
namespace {

constexpr size_t kMostWorkspace = 32 << 20;
constexpr const char* kPlanning = "planning a matrix product";

cudaDataType CudaTypeOf(DataType dtype) {
  return dtype == DataType::kFloat16   ? CUDA_R_16F
         : dtype == DataType::kFloat32 ? CUDA_R_32F
                                       : CUDA_R_64F;
}

class CublasProduct final : public LibraryPlan<Gemm> {
 public:
  // Returns false if cuBLASLt has no way to do it.
  bool Plan(const CUDAContext& ctx, const Gemm& job) {
    Describe(job, ctx.allow_tf32());
    cublasLtMatmulPreference_t wishes = nullptr;
    CheckCublas(cublasLtMatmulPreferenceCreate(&wishes), kPlanning);
    const Owned<cublasLtMatmulPreference_t, cublasLtMatmulPreferenceDestroy> owner(wishes);
    const auto wish = [&](cublasLtMatmulPreferenceAttributes_t name, auto value) {
      CheckCublas(cublasLtMatmulPreferenceSetAttribute(wishes, name, &value, sizeof value),
                  kPlanning);
    };
    const auto alignment = [](const void* data, DataType dtype) {
      return static_cast<uint32_t>(IsAligned(data) ? 16 : SizeOf(dtype));
    };
    wish(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, uint64_t{kMostWorkspace});
    // The other ways to add partial sums round them to float16, or add in no fixed order.
    wish(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
         uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
    wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, alignment(job.a.data, job.dtype));
    wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, alignment(job.b.data, job.dtype));
    wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, alignment(job.c, job.result_dtype));
    wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, alignment(job.c, job.result_dtype));
    int count = 0;
    const cublasStatus_t status =
        cublasLtMatmulAlgoGetHeuristic(ctx.queue().cublas_lt_handle(), product_.get(), a_.get(),
                                       b_.get(), c_.get(), c_.get(), wishes, 1, &choice_, &count);
    return IsAccepted(status, kPlanning) && count > 0;
  }

  bool Run(const CUDAContext& ctx, const Gemm& job) const override {
    DenseTensor scratch(DataType::kUInt8, {static_cast<int64_t>(choice_.workspaceSize)});
    void* workspace = choice_.workspaceSize > 0 ? ctx.Alloc(&scratch) : nullptr;
    const auto multiply = [&]<typename Real>(Real alpha) {
      const Real beta = 0;
      return cublasLtMatmul(ctx.queue().cublas_lt_handle(), product_.get(), &alpha, job.a.data,
                            a_.get(), job.b.data, b_.get(), &beta, job.c, c_.get(), job.c, c_.get(),
                            &choice_.algo, workspace, choice_.workspaceSize, ctx.stream());
    };
    return IsAccepted(job.dtype == DataType::kFloat64 ? multiply(job.alpha)
                                                      : multiply(static_cast<float>(job.alpha)),
                      "multiplying matrices");
  }

 private:
  using Layout = Owned<cublasLtMatrixLayout_t, cublasLtMatrixLayoutDestroy>;

  static bool IsAccepted(cublasStatus_t status, const char* action) {
    if (status == CUBLAS_STATUS_NOT_SUPPORTED) return false;
    CheckCublas(status, action);
    return true;
  }

  static Layout LayoutOf(DataType dtype, int rows, int columns, int batch,
                         const Gemm::Operand& matrix) {
    if (matrix.transposed) std::swap(rows, columns);
    cublasLtMatrixLayout_t layout = nullptr;
    CheckCublas(
        cublasLtMatrixLayoutCreate(&layout, CudaTypeOf(dtype), rows, columns, matrix.leading),
        kPlanning);
    Layout owner(layout);
    const auto set = [&](cublasLtMatrixLayoutAttribute_t name, auto value) {
      CheckCublas(cublasLtMatrixLayoutSetAttribute(layout, name, &value, sizeof value), kPlanning);
    };
    if (batch > 1) {
      set(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, batch);
      set(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, matrix.stride);
    }
    return owner;
  }

  void Set(cublasLtMatmulDescAttributes_t name, auto value) const {
    CheckCublas(cublasLtMatmulDescSetAttribute(product_.get(), name, &value, sizeof value),
                kPlanning);
  }

  void Describe(const Gemm& job, bool allow_tf32) {
    const bool is_double = job.dtype == DataType::kFloat64;
    const bool rounds = allow_tf32 && job.dtype == DataType::kFloat32;
    cublasLtMatmulDesc_t product = nullptr;
    CheckCublas(cublasLtMatmulDescCreate(&product,
                                         is_double ? CUBLAS_COMPUTE_64F
                                         : rounds  ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                   : CUBLAS_COMPUTE_32F,
                                         is_double ? CUDA_R_64F : CUDA_R_32F),
                kPlanning);
    product_.reset(product);
    Set(CUBLASLT_MATMUL_DESC_TRANSA, job.a.transposed ? CUBLAS_OP_T : CUBLAS_OP_N);
    Set(CUBLASLT_MATMUL_DESC_TRANSB, job.b.transposed ? CUBLAS_OP_T : CUBLAS_OP_N);
    a_ = LayoutOf(job.dtype, job.m, job.k, job.batch, job.a);
    b_ = LayoutOf(job.dtype, job.k, job.n, job.batch, job.b);
    c_ = LayoutOf(job.result_dtype, job.m, job.n, job.batch,
                  {job.c, false, job.m, int64_t{job.m} * job.n});
  }

  Owned<cublasLtMatmulDesc_t, cublasLtMatmulDescDestroy> product_;
  Layout a_, b_, c_;
  cublasLtMatmulHeuristicResult_t choice_{};
};

}  // namespace

std::shared_ptr<LibraryPlan<Gemm>> PlanInLibrary(const CUDAContext& ctx, const Gemm& job) {
  auto plan = std::make_shared<CublasProduct>();
  return plan->Plan(ctx, job) ? std::move(plan) : nullptr;
}

}  // namespace scull
