#pragma once

// Paddle-Lite's enums, with its names and numbers. This header and paddle_api.h need only C++11.

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "framework/core/export.h"

namespace paddle {
namespace lite_api {

// clang-format off
enum class TargetType : int {
  kUnk, kHost, kX86, kCUDA, kARM, kOpenCL, kAny, kFPGA, kNPU, kXPU, kBM, kMLU, kRKNPU, kAPU,
  kHuaweiAscendNPU, kImaginationNNA, kIntelFPGA, kMetal, kNNAdapter, NUM,
};
enum class PrecisionType : int {
  kUnk, kFloat, kInt8, kInt32, kAny, kFP16, kBool, kInt64, kInt16, kUInt8, kFP64, NUM,
};
enum class DataLayoutType : int {
  kUnk, kNCHW, kAny, kNHWC, kImageDefault, kImageFolder, kImageNW, kMetalTexture2DArray,
  kMetalTexture2D, NUM,
};
enum class ActivationType : int {
  kIndentity, kRelu, kRelu6, kPRelu, kLeakyRelu, kSigmoid, kTanh, kSwish, kExp, kAbs, kHardSwish,
  kReciprocal, kThresholdedRelu, kElu, kHardSigmoid, kLog, kSigmoid_v2, kTanh_v2, kGelu, kErf,
  kSign, kSoftPlus, kMish, kSilu, kLog1p, NUM,
};
enum PowerMode {
  LITE_POWER_HIGH, LITE_POWER_LOW, LITE_POWER_FULL, LITE_POWER_NO_BIND, LITE_POWER_RAND_HIGH,
  LITE_POWER_RAND_LOW,
};
// clang-format on
enum PrecisionMode { LITE_PRECISION_NORMAL, LITE_PRECISION_LOW };
enum CLTuneMode { CL_TUNE_NONE, CL_TUNE_RAPID, CL_TUNE_NORMAL, CL_TUNE_EXHAUSTIVE };
enum CLPrecisionType { CL_PRECISION_AUTO, CL_PRECISION_FP32, CL_PRECISION_FP16 };
enum MLUCoreVersion { MLU_220, MLU_270 };
enum class LiteModelType { kProtobuf, kNaiveBuffer, UNK };
enum class QuantType : int { QUANT_INT8, QUANT_INT16 };
enum class L3CacheSetMethod { kDeviceL3Cache, kDeviceL2Cache, kAbsolute };

// Names such as "arm" and "float", and the enumerators' own, such as "kARM" and "kFloat".
SCULL_API const std::string& TargetToStr(TargetType target);
SCULL_API const std::string& PrecisionToStr(PrecisionType precision);
SCULL_API const std::string& DataLayoutToStr(DataLayoutType layout);
SCULL_API const std::string& ActivationTypeToStr(ActivationType activation);
SCULL_API const std::string& TargetRepr(TargetType target);
SCULL_API const std::string& PrecisionRepr(PrecisionType precision);
SCULL_API const std::string& DataLayoutRepr(DataLayoutType layout);
SCULL_API const std::string& CLTuneModeToStr(CLTuneMode mode);
SCULL_API const std::string& CLPrecisionTypeToStr(CLPrecisionType precision);

// What kAny stands for in Paddle-Lite. Any other value stands for itself.
SCULL_API std::set<TargetType> ExpandValidTargets(TargetType target = TargetType::kAny);
SCULL_API std::set<PrecisionType> ExpandValidPrecisions(
    PrecisionType precision = PrecisionType::kAny);
SCULL_API std::set<DataLayoutType> ExpandValidLayouts(DataLayoutType layout = DataLayoutType::kAny);

SCULL_API size_t PrecisionTypeLength(PrecisionType precision);  // bytes an element, or 0

template <typename T>
struct PrecisionTypeTrait;

#define SCULL_LITE_PRECISION_OF(T, precision)                                  \
  template <>                                                                  \
  struct PrecisionTypeTrait<T> {                                               \
    static constexpr PrecisionType Type() { return PrecisionType::precision; } \
  }
SCULL_LITE_PRECISION_OF(void, kAny);
SCULL_LITE_PRECISION_OF(bool, kBool);
SCULL_LITE_PRECISION_OF(float, kFloat);
SCULL_LITE_PRECISION_OF(double, kFP64);
SCULL_LITE_PRECISION_OF(int8_t, kInt8);
SCULL_LITE_PRECISION_OF(uint8_t, kUInt8);
SCULL_LITE_PRECISION_OF(int16_t, kInt16);
SCULL_LITE_PRECISION_OF(uint16_t, kFP16);  // the bits of a half
SCULL_LITE_PRECISION_OF(int32_t, kInt32);
SCULL_LITE_PRECISION_OF(int64_t, kInt64);
#undef SCULL_LITE_PRECISION_OF

struct SCULL_API Place {
  Place() = default;
  Place(TargetType target, PrecisionType precision = PrecisionType::kFloat,
        DataLayoutType layout = DataLayoutType::kNCHW, int16_t device = 0)
      : target(target), precision(precision), layout(layout), device(device) {}

  friend bool operator==(const Place& a, const Place& b) {
    return a.target == b.target && a.precision == b.precision && a.layout == b.layout &&
           a.device == b.device;
  }
  friend bool operator!=(const Place& a, const Place& b) { return !(a == b); }
  friend bool operator<(const Place& a, const Place& b) { return a.hash() < b.hash(); }

  bool is_valid() const {
    return target != TargetType::kUnk && precision != PrecisionType::kUnk &&
           layout != DataLayoutType::kUnk;
  }
  size_t hash() const;              // differs between places, and sorts them by their members
  std::string DebugString() const;  // "arm/float/NCHW"

  TargetType target = TargetType::kUnk;
  PrecisionType precision = PrecisionType::kUnk;
  DataLayoutType layout = DataLayoutType::kUnk;
  int16_t device = 0;
};

}  // namespace lite_api
}  // namespace paddle

#define LITE_API
#define TARGET(name) paddle::lite_api::TargetType::name
#define PRECISION(name) paddle::lite_api::PrecisionType::name
#define DATALAYOUT(name) paddle::lite_api::DataLayoutType::name

// These kept ops from being dropped by the linker, which Scull needs no help with.
#define USE_LITE_OP(...) static_assert(true, "")
#define USE_LITE_KERNEL(...) static_assert(true, "")
#define USE_MIR_PASS(...) static_assert(true, "")
