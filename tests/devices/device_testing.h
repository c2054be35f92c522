#pragma once

#include <algorithm>
#include <cmath>
#include <random>

#include "api/predictor.h"
#include "framework/core/device_registry.h"
#include "framework/registry/op_registry.h"
#include "framework/registry/operator.h"
#include "tests/testing.h"

namespace scull::testing {

// The place that SCULL_DEVICE names, or else the first GPU. Skips the program if it is not there.
inline Place Device() {
  static const Place place = [] {
    const char* name = std::getenv("SCULL_DEVICE");
    const Place named = name ? Place::Parse(name) : CUDAPlace();
    try {
      DeviceContextPool::Instance().Get(named);
    } catch (const Error& error) {
      if (error.code() != StatusCode::kUnavailable) throw;
      SkipProgram(error.what());
    }
    return named;
  }();
  return place;
}

inline DenseTensor Noise(const DDim& dims, float size = 1) {
  static std::mt19937 random;
  std::uniform_real_distribution<float> draw(-size, size);
  DenseTensor tensor;
  float* elements = tensor.mutable_data<float>(dims);
  for (int64_t i = 0; i < tensor.numel(); ++i) elements[i] = draw(random);
  return tensor;
}

inline std::vector<double> Values(const DenseTensor& tensor) {
  return ToVector<double>(TransDataType(tensor, DataType::kFloat64));
}

// The largest difference, as a share of the largest expected value. Infinite for a NaN.
inline double Distance(const DenseTensor& got, const DenseTensor& want) {
  REQUIRE(ToString(got) == ToString(want));
  const std::vector<double> ours = Values(got), theirs = Values(want);
  double error = 0, scale = 1e-30;
  for (size_t i = 0; i < ours.size(); ++i) {
    if (std::isnan(ours[i])) return INFINITY;
    error = std::max(error, std::abs(ours[i] - theirs[i]));
    scale = std::max(scale, std::abs(theirs[i]));
  }
  return error / scale;
}

// Feeds `inputs`, runs the ops and fetches "out".
inline Model MakeModel(const std::vector<std::string>& inputs, const std::vector<OpDesc>& ops,
                       const NamedTensors& weights = {}) {
  Model model{{}, weights};
  Block& block = model.program.blocks[0];
  int column = 0;
  for (const std::string& name : inputs) {
    block.vars[name] = {.dtype = name == "ids" ? DataType::kInt64 : DataType::kFloat32};
    model.program.AddFeed(name, column++);
  }
  for (const OpDesc& op : ops) {
    block.ops.push_back(op);
    for (const std::string& name : op.OutputNames()) block.vars[name];
  }
  model.program.AddFetch("out", 0);
  return model;
}

inline OpDesc Unary(const char* type, const std::string& from, const std::string& to,
                    const AttributeMap& attrs = {}) {
  return {type, {{"X", {from}}}, {{"Out", {to}}}, attrs};
}

inline OpDesc Binary(const char* type, const std::string& x, const std::string& y,
                     const std::string& to, const AttributeMap& attrs = {}) {
  return {type, {{"X", {x}}, {"Y", {y}}}, {{"Out", {to}}}, attrs};
}

inline OpDesc Conv(const std::string& from, const std::string& filter, const std::string& to,
                   const AttributeMap& attrs = {}) {
  return {"conv2d", {{"Input", {from}}, {"Filter", {filter}}}, {{"Output", {to}}}, attrs};
}

inline constexpr Predictor::DeviceSettings kInHalf{.precision = DataType::kFloat16};

// Tight enough to notice TF32, whose error here is about 3e-4.
inline constexpr double kTolerance = 3e-5;
// Each rounding to float16 is off by up to 5e-4 of a value, and these tests make a few.
inline constexpr double kHalfTolerance = 3e-3;

// Holds the device to the CPU's plain kernels, and returns how it ran each op.
inline std::string Compare(const Model& model, const NamedTensors& feeds, bool optimize,
                           const Predictor::DeviceSettings& settings = {}) {
  const DenseTensor want = Predictor(model, {.optimize = false}).Run(feeds)[0];
  const double tolerance = settings.precision == DataType::kFloat16 ? kHalfTolerance : kTolerance;
  Predictor device(model, {.place = Device(), .optimize = optimize}, settings);
  CHECK(Distance(device.Run(feeds)[0], want) < tolerance);
  std::string steps;
  for (const OpTiming& op : device.RunWithProfile()) {
    const bool is_half = op.output.find("float16") != std::string::npos;
    steps += StrCat(op.type, is_half ? "16" : "", " (", op.kernel, ") ");
    if (op.type != "fetch") CHECK(op.place == Device());
  }
  CHECK(Distance(device.Output(0), want) < tolerance);
  return steps;
}

// The same with passes on, in both precisions.
inline void CompareFused(const Model& model, const NamedTensors& feeds, const std::string& type) {
  CHECK_THAT(Compare(model, feeds, true), Says(type + " ("));
  CHECK_THAT(Compare(model, feeds, true, kInHalf), Says(type + "16 ("));
}

inline StatusCode CodeOf(const auto& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.code();
  }
  FAIL("there was no error");
  return StatusCode::kInternal;
}

}  // namespace scull::testing
