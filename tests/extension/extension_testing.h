#pragma once

#include "api/scull.h"
#include "tests/testing.h"

namespace scull::testing {

using Floats = std::vector<float>;

inline DenseTensor Vector(const Floats& values) { return MakeTensor({std::ssize(values)}, values); }

// A model of one op from X to Out, whose input is a vector named x.
inline Model OneOp(const std::string& type, const AttributeMap& attrs = {}) {
  Model model;
  model.program.blocks[0].vars["x"] = {.dtype = DataType::kFloat32, .dims = {{-1}}};
  model.program.AddFeed("x", 0);
  model.program.blocks[0].ops.push_back({type, {{"X", {"x"}}}, {{"Out", {"y"}}}, attrs});
  model.program.AddFetch("y", 0);
  return model;
}

inline Floats RunOp(const std::string& type, const Floats& x, const AttributeMap& attrs = {}) {
  return ToVector<float>(Predictor(OneOp(type, attrs)).Run({{"x", Vector(x)}})[0]);
}

// The types of the ops that run a convolution, the op, and another convolution.
inline std::string StepsAround(const std::string& type) {
  ProgramBuilder builder;
  const Value filter = builder.Parameter("w", MakeTensor({8, 8, 1, 1}, Floats(64, 0.25F)));
  const auto convolve = [&](const Value& x) {
    return builder.Op("conv2d", {{"Input", x}, {"Filter", filter}});
  };
  const Value x = builder.Input("x", DataType::kFloat32, {1, 8, 4, 4});
  builder.Output(convolve(builder.Op(type, {{"X", convolve(x)}})));
  Predictor predictor(builder.Build());
  predictor.Input(0) = MakeTensor({1, 8, 4, 4}, Floats(128, 1));
  std::string steps;
  for (const OpTiming& step : predictor.RunWithProfile()) steps += step.type + " ";
  CHECK(ToVector<float>(predictor.Output(0)) == Floats(128, 4));
  return steps;
}

}  // namespace scull::testing
