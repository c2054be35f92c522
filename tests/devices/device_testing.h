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
