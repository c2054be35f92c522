#pragma once

// Runs one op on float64 or complex128 elements, for tests that check it against its definition.

#include <complex>
#include <random>

#include "api/predictor.h"
#include "tests/testing.h"

namespace scull::testing {

using Number = std::complex<double>;
using Numbers = std::vector<Number>;

inline Numbers RandomNumbers(int64_t count, bool is_complex) {
  std::mt19937 random(count);
  std::normal_distribution<double> normal;
  Numbers numbers(count);
  for (Number& number : numbers) number = {normal(random), is_complex ? normal(random) : 0};
  return numbers;
}

inline DenseTensor TensorOf(const DDim& dims, const Numbers& numbers, bool is_complex) {
  if (is_complex) return MakeTensor(DataType::kComplex128, dims, numbers.data(), numbers.size());
  std::vector<double> reals;
  for (const Number number : numbers) reals.push_back(number.real());
  return MakeTensor(dims, reals);
}

inline Numbers NumbersOf(const DenseTensor& tensor) {
  if (tensor.dtype() == DataType::kFloat64) {
    return {tensor.data<double>(), tensor.data<double>() + tensor.numel()};
  }
  REQUIRE(tensor.dtype() == DataType::kComplex128);
  const auto* first = static_cast<const Number*>(tensor.raw_data());
  return {first, first + tensor.numel()};
}

// The largest difference, or NaN if any is.
inline double Distance(const Numbers& a, const Numbers& b) {
  REQUIRE(a.size() == b.size());
  double largest = 0;
  for (size_t i = 0; i < a.size() && !std::isnan(largest); ++i) {
    largest = std::max(std::abs(a[i] - b[i]), largest);
  }
  return largest;
}

inline std::vector<DenseTensor> RunOnX(const std::string& type, const DenseTensor& x,
                                       const std::vector<std::string>& outputs,
                                       const AttributeMap& attrs = {},
                                       const PredictorOptions& options = {.threads = 3}) {
  Program program;
  program.blocks[0].vars["x"] = {.dtype = x.dtype()};
  program.AddFeed("x", 0);
  OpDesc op{type, {{"X", {"x"}}}, {}, attrs};
  for (const std::string& slot : outputs) {
    op.outputs[slot] = {slot};
    program.blocks[0].vars[slot];
  }
  program.blocks[0].ops.push_back(op);
  for (int column = 0; column < std::ssize(outputs); ++column) {
    program.AddFetch(outputs[column], column);
  }
  return Predictor(Model{program}, options).Run({{"x", x}});
}

}  // namespace scull::testing
