// What the first release had. Nothing is ever added here: whatever came later, a program may have
// defined first.

#include "framework/registry/first_release.h"

#include "framework/core/text.h"

namespace scull {
namespace {

struct ReleasedOps {
  std::string_view cpu_types;
  std::string_view names;
};

constexpr std::string_view kAnyType = "any";

constexpr ReleasedOps kReleasedOps[] = {
    {"float32 float64 int32 int64",
     "abs atan2 ceil clip conj cross cummax cummin cumprod cumsum dot einsum elementwise_div "
     "elementwise_floordiv elementwise_fmax elementwise_fmin elementwise_heaviside "
     "elementwise_max elementwise_min elementwise_mod elementwise_pow elementwise_sub exp expm1 "
     "floor histogram increment isfinite_v2 isinf_v2 isnan_v2 linspace log log10 log1p log2 "
     "logspace matmul_v2 median pow range reduce_max reduce_mean reduce_min reduce_prod round "
     "searchsorted sign square sum trace trunc trunc_divide "},
    {"float32 float64",
     "acos acosh addmm affine_channel affine_grid anchor_generator asin asinh atan atanh "
     "batch_norm bicubic_interp bicubic_interp_v2 bilinear_tensor_product box_clip box_coder "
     "brelu celu cholesky conv2d conv2d_transpose conv3d conv3d_transpose copysign cos cosh "
     "deformable_conv density_prior_box depthwise_conv2d depthwise_conv2d_transpose determinant "
     "digamma dist dropout elu erf erfinv fc fold frobenius_norm gelu grid_sampler group_norm "
     "hard_shrink hard_sigmoid hard_swish instance_norm inverse iou_similarity layer_norm "
     "leaky_relu lerp lgamma log_softmax logcumsumexp logit logsigmoid logsumexp lp_pool2d lrn "
     "matmul matrix_power max_pool2d_with_index max_pool3d_with_index maxout mish mul multi_dot "
     "norm p_norm pool2d pool3d prelu prior_box psroi_pool reciprocal relu relu6 rms_norm "
     "roi_align roi_pool rrelu rsqrt selu sigmoid silu sin sinh slogdeterminant soft_relu "
     "softmax softplus softshrink softsign solve spectral_norm sqrt stanh std swiglu swish tan "
     "tanh tanh_shrink thresholded_relu triangular_solve unpool unpool3d var yolo_box "},
    {kAnyType,
     "allclose argsort array_pop assert assign assign_array assign_value bincount "
     "broadcast_tensors cast channel_shuffle concat conditional_block create_array crop_tensor "
     "diag_embed diag_v2 diagonal expand_as expand_as_v2 expand_v2 eye feed fetch fill_any_like "
     "fill_constant fill_constant_batch_size_like fill_diagonal_tensor flash_attn flatten2 "
     "flatten_contiguous_range flip gather gather_nd index_add index_put is_empty isclose "
     "kthvalue load load_combine lod_array_length lod_reset logical_and logical_not logical_or "
     "logical_xor lookup_table lookup_table_v2 masked_select meshgrid mode multiplex one_hot "
     "one_hot_v2 pad pad2d pad3d pixel_shuffle pixel_unshuffle print put_along_axis read_file "
     "read_from_array reduce_all reduce_any reduce_sum repeat_interleave reshape2 roll save "
     "save_combine scatter scatter_nd_add select_input select_output sequence_concat "
     "sequence_enumerate sequence_expand sequence_expand_as sequence_mask sequence_pad "
     "sequence_reshape sequence_reverse sequence_scatter sequence_slice sequence_unpad "
     "set_value shape size slice slice_array split squeeze2 stack strided_slice take_along_axis "
     "temporal_shift tensor_array_to_tensor tile top_k_v2 transpose2 tril_triu unfold unique "
     "unsqueeze2 unstack where where_index while write_to_array "},
    {"float32 float64 int32 int64 uint8", "arg_max arg_min nearest_interp_v2 scale "},
    {"float32",
     "bce_loss collect_fpn_proposals cos_sim crf_decoding distribute_fpn_proposals "
     "fake_channel_wise_quantize_abs_max fake_channel_wise_quantize_dequantize_abs_max "
     "fake_quantize_abs_max fake_quantize_dequantize_abs_max "
     "fake_quantize_dequantize_moving_average_abs_max fake_quantize_moving_average_abs_max "
     "fake_quantize_range_abs_max fused_softmax_mask fused_softmax_mask_upper_triangle "
     "generate_proposals generate_proposals_v2 gru gru_unit huber_loss im2sequence "
     "interp_antialias kldiv_loss label_smooth log_loss lstm lstm_unit matrix_nms "
     "moving_average_abs_max_scale multiclass_nms multiclass_nms2 multiclass_nms3 nll_loss nms "
     "quantize_linear rnn sequence_conv sequence_pool sequence_softmax "
     "sigmoid_cross_entropy_with_logits softmax_with_cross_entropy viterbi_decode "},
    {"float32 float64 uint8",
     "bilinear_interp bilinear_interp_v2 linear_interp linear_interp_v2 nearest_interp "
     "trilinear_interp trilinear_interp_v2 "},
    {"int32 int64 uint8 bool", "bitwise_and bitwise_not bitwise_or bitwise_xor "},
    {"int32 int64",
     "bitwise_left_shift bitwise_right_shift ctc_align gather_tree tril_indices triu_indices "},
    {"uint8", "decode_jpeg "},
    {"int8 int16", "dequantize_abs_max "},
    {"float32 int8 int16",
     "dequantize_linear fake_channel_wise_dequantize_max_abs fake_dequantize_max_abs "},
    {"float32 float64 int32 int64 uint8 bool",
     "elementwise_add elementwise_mul equal greater_equal greater_than less_equal less_than "
     "not_equal "},
    {"float32 float64 int32 int64 bool", "equal_all nansum "},
    {"",  // older names
     "bmm conditional_block_infer crop deformable_conv_v1 diag empty expand fill "
     "fill_zeros_like fill_zeros_like2 flatten index_sample index_select mean memcpy "
     "memory_efficient_attention mv pylayer reduce_amax reduce_amin reshape reverse share_data "
     "shuffle_channel squeeze sync_batch_norm top_k transpose unbind unique_consecutive "
     "unique_with_counts unsqueeze "},
};

constexpr std::string_view kReleasedPirNames =
    "abs acos acosh add add_n addmm affine_channel affine_grid all allclose amax amin "
    "anchor_generator any arange argmax argmin argsort array_length array_pop array_read "
    "array_to_tensor array_write_ asin asinh assert assign assign_array assign_out assign_value "
    "atan atan2 atanh baddbmm batch_norm bce_loss bicubic_interp bilinear bilinear_interp "
    "bincount bitwise_and bitwise_left_shift bitwise_not bitwise_or bitwise_right_shift "
    "bitwise_xor bmm box_clip box_coder broadcast_tensors cast ceil celu channel_shuffle "
    "cholesky clip collect_fpn_proposals concat conj conv2d conv2d_transpose "
    "conv2d_transpose_bias conv3d conv3d_transpose copysign cos cosh create_array crf_decoding "
    "crop cross cross_entropy_with_softmax ctc_align cummax cummin cumprod cumsum decode_jpeg "
    "deformable_conv depthwise_conv2d depthwise_conv2d_bias depthwise_conv2d_transpose "
    "depthwise_conv3d_bias dequantize_abs_max dequantize_linear det diag diag_embed diagonal "
    "digamma dist distribute_fpn_proposals divide dot dropout einsum elementwise_pow elu "
    "embedding empty empty_like equal equal_all erf erfinv exp expand expand_as expm1 eye "
    "fake_channel_wise_dequantize_max_abs fake_channel_wise_quantize_abs_max "
    "fake_channel_wise_quantize_dequantize_abs_max fake_dequantize_max_abs "
    "fake_quantize_abs_max fake_quantize_dequantize_abs_max "
    "fake_quantize_dequantize_moving_average_abs_max fake_quantize_moving_average_abs_max "
    "fake_quantize_range_abs_max fc fill fill_diagonal_tensor flash_attn flatten flip floor "
    "floor_divide fmax fmin fold frobenius_norm full full_batch_size_like full_int_array "
    "full_like full_with_tensor fused_softmax_mask fused_softmax_mask_upper_triangle gammaln "
    "gather gather_nd gather_tree gelu generate_proposals greater_equal greater_than "
    "grid_sample group_norm gru gru_unit hardshrink hardsigmoid hardswish hardtanh heaviside "
    "histogram huber_loss im2sequence increment index_add index_put index_sample index_select "
    "instance_norm interp_antialias inverse is_empty isclose isfinite isinf isnan kldiv_loss "
    "kthvalue label_smooth layer_norm leaky_relu legacy_bilinear_interp legacy_expand "
    "legacy_generate_proposals legacy_matmul legacy_nearest_interp legacy_reshape lerp "
    "less_equal less_than lgamma linear_interp linear_v2 linspace lod_reset log log10 log1p "
    "log2 log_loss log_softmax logcumsumexp logical_and logical_not logical_or logical_xor "
    "logit logsigmoid logspace logsumexp lookup_table lp_pool2d lrn lstm masked_fill "
    "masked_select matmul matmul_with_flatten matrix_nms matrix_power max max_pool2d_with_index "
    "max_pool3d_with_index maximum maxout mean mean_all median memcpy memcpy_d2h memcpy_h2d "
    "memory_efficient_attention meshgrid min minimum mish mode moving_average_abs_max_scale "
    "multi_dot multiclass_nms3 multiplex multiply mv nansum nearest_interp nll_loss nms nonzero "
    "norm not_equal numel one_hot ones ones_like p_norm pad pad3d pixel_shuffle pixel_unshuffle "
    "pool2d pool3d pow prelu print prior_box prod psroi_pool put_along_axis quantize_linear "
    "range_v2 read_file reciprocal relu relu6 remainder repeat_interleave "
    "repeat_interleave_with_tensor_index reshape reverse rint rms_norm rnn roi_align roi_pool "
    "roll round rrelu rsqrt scale scatter scatter_nd_add searchsorted select_input "
    "select_output selu sequence_conv sequence_expand sequence_mask sequence_pool "
    "sequence_softmax set_value set_value_with_tensor shape shape64 share_data shuffle_channel "
    "sigmoid sigmoid_cross_entropy_with_logits sign silu sin sinh slice slice_array "
    "slice_array_dense slogdet softmax softplus softshrink softsign solve spectral_norm split "
    "split_with_num sqrt square squeeze stack stanh std strided_slice subtract sum swiglu swish "
    "sync_batch_norm take_along_axis tan tanh tanh_shrink temporal_shift thresholded_relu tile "
    "topk trace transpose triangular_solve tril tril_indices trilinear_interp triu triu_indices "
    "trunc trunc_divide unbind unfold unique unique_consecutive unpool unpool3d unsqueeze "
    "unstack var viterbi_decode where yolo_box zeros zeros_like ";

bool HasWord(std::string_view words, std::string_view word) {
  return StrCat(" ", words, " ").find(StrCat(" ", word, " ")) != std::string::npos;
}

const ReleasedOps* FindReleased(std::string_view type) {
  for (const ReleasedOps& ops : kReleasedOps) {
    if (HasWord(ops.names, type)) return &ops;
  }
  return nullptr;
}

}  // namespace

bool FirstReleaseHadOp(std::string_view type) { return FindReleased(type) != nullptr; }

bool FirstReleaseHadPirName(std::string_view name) { return HasWord(kReleasedPirNames, name); }

bool FirstReleaseHadCpuKernel(std::string_view type, DataType dtype) {
  const ReleasedOps* ops = FindReleased(type);
  return ops && (ops->cpu_types == kAnyType || HasWord(ops->cpu_types, ToString(dtype)));
}

}  // namespace scull
