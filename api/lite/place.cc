#include <absl/strings/str_split.h>

#include "api/lite/paddle_place.h"
#include "framework/core/error.h"

namespace paddle::lite_api {
namespace {

// The words of a text, looked up by an enumerator's number.
class Words {
 public:
  explicit Words(const char* text) { words_ = absl::StrSplit(text, ' '); }

  template <typename Enum>
  const std::string& operator[](Enum value) const {
    const auto index = static_cast<size_t>(value);
    SCULL_ENFORCE(index < words_.size(), "no enumerator has the number ", static_cast<int>(value));
    return words_[index];
  }

 private:
  std::vector<std::string> words_;
};

template <typename Enum>
std::set<Enum> AllBut(const std::set<Enum>& left_out) {
  std::set<Enum> values;
  for (int i = 0; i < static_cast<int>(Enum::NUM); ++i) {
    if (!left_out.contains(Enum{i})) values.insert(Enum{i});
  }
  return values;
}

}  // namespace

const std::string& TargetToStr(TargetType target) {
  static const Words names(
      "unk host x86 cuda arm opencl any fpga npu xpu bm mlu rknpu apu huawei_ascend_npu "
      "imagination_nna intel_fpga metal nnadapter");
  return names[target];
}

const std::string& TargetRepr(TargetType target) {
  static const Words names(
      "kUnk kHost kX86 kCUDA kARM kOpenCL kAny kFPGA kNPU kXPU kBM kMLU kRKNPU kAPU "
      "kHuaweiAscendNPU kImaginationNNA kIntelFPGA kMetal kNNAdapter");
  return names[target];
}

const std::string& PrecisionToStr(PrecisionType precision) {
  static const Words names(
      "unk float int8_t int32_t any float16 bool int64_t int16_t uint8_t double");
  return names[precision];
}

const std::string& PrecisionRepr(PrecisionType precision) {
  static const Words names("kUnk kFloat kInt8 kInt32 kAny kFP16 kBool kInt64 kInt16 kUInt8 kFP64");
  return names[precision];
}

const std::string& DataLayoutToStr(DataLayoutType layout) {
  static const Words names(
      "unk NCHW any NHWC ImageDefault ImageFolder ImageNW MetalTexture2DArray MetalTexture2D");
  return names[layout];
}

const std::string& DataLayoutRepr(DataLayoutType layout) {
  static const Words names(
      "kUnk kNCHW kAny kNHWC kImageDefault kImageFolder kImageNW kMetalTexture2DArray "
      "kMetalTexture2D");
  return names[layout];
}

const std::string& ActivationTypeToStr(ActivationType activation) {
  static const Words names(
      "unk Relu Relu6 PRelu LeakyRelu Sigmoid Tanh Swish Exp Abs HardSwish Reciprocal "
      "ThresholdedRelu Elu HardSigmoid log Sigmoid_v2 Tanh_v2 Gelu Erf Sign SoftPlus Mish Silu "
      "Log1p");
  return names[activation];
}

const std::string& CLTuneModeToStr(CLTuneMode mode) {
  static const Words names("CL_TUNE_NONE CL_TUNE_RAPID CL_TUNE_NORMAL CL_TUNE_EXHAUSTIVE");
  return names[mode];
}

const std::string& CLPrecisionTypeToStr(CLPrecisionType precision) {
  static const Words names("CL_PRECISION_AUTO CL_PRECISION_FP32 CL_PRECISION_FP16");
  return names[precision];
}

std::set<TargetType> ExpandValidTargets(TargetType target) {
  using enum TargetType;
  return target == kAny ? AllBut<TargetType>({kUnk, kAny}) : std::set{target};
}

std::set<PrecisionType> ExpandValidPrecisions(PrecisionType precision) {
  using enum PrecisionType;
  return precision == kAny ? std::set{kFloat, kInt8, kFP16, kAny} : std::set{precision};
}

std::set<DataLayoutType> ExpandValidLayouts(DataLayoutType layout) {
  using enum DataLayoutType;
  return layout == kAny ? AllBut<DataLayoutType>({kUnk}) : std::set{layout};
}

size_t Place::hash() const {
  size_t packed = static_cast<size_t>(target);
  packed = packed << 4 | static_cast<size_t>(precision);
  packed = packed << 4 | static_cast<size_t>(layout);
  return packed << 16 | static_cast<uint16_t>(device);
}

std::string Place::DebugString() const {
  return TargetToStr(target) + "/" + PrecisionToStr(precision) + "/" + DataLayoutToStr(layout);
}

}  // namespace paddle::lite_api
