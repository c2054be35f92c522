#pragma once

// Part of paddle/extension.h. Each macro calls a lambda in which `data_t` is the dtype's C++ type.

#include "types.h"

// clang-format off
#define SCULL_CASE(name, T, ...) \
  case ::paddle::DataType::name: { using data_t [[maybe_unused]] = T; return __VA_ARGS__(); }
#define SCULL_FLOATING_CASES(...) \
  SCULL_CASE(FLOAT32, float, __VA_ARGS__) \
  SCULL_CASE(FLOAT64, double, __VA_ARGS__)
#define SCULL_HALF_CASES(...) \
  SCULL_CASE(FLOAT16, ::paddle::float16, __VA_ARGS__)
#define SCULL_INTEGRAL_CASES(...) \
  SCULL_CASE(INT8, int8_t, __VA_ARGS__) \
  SCULL_CASE(UINT8, uint8_t, __VA_ARGS__) \
  SCULL_CASE(INT16, int16_t, __VA_ARGS__) \
  SCULL_CASE(INT32, int32_t, __VA_ARGS__) \
  SCULL_CASE(INT64, int64_t, __VA_ARGS__)
#define SCULL_COMPLEX_CASES(...) \
  SCULL_CASE(COMPLEX64, ::paddle::complex64, __VA_ARGS__) \
  SCULL_CASE(COMPLEX128, ::paddle::complex128, __VA_ARGS__)
#define SCULL_DISPATCH(dtype, name, ...) \
  [&] { \
    switch (const ::paddle::DataType scull_dtype = (dtype); scull_dtype) { \
      __VA_ARGS__ \
      default: PD_THROW(name " is not implemented for ", scull_dtype); \
    } \
  }()

#define PD_DISPATCH_FLOATING_TYPES(dtype, name, ...) \
  SCULL_DISPATCH(dtype, #name, SCULL_FLOATING_CASES(__VA_ARGS__))
#define PD_DISPATCH_INTEGRAL_TYPES(dtype, name, ...) \
  SCULL_DISPATCH(dtype, #name, SCULL_INTEGRAL_CASES(__VA_ARGS__))
#define PD_DISPATCH_COMPLEX_TYPES(dtype, name, ...) \
  SCULL_DISPATCH(dtype, #name, SCULL_COMPLEX_CASES(__VA_ARGS__))
#define PD_DISPATCH_FLOATING_AND_HALF_TYPES(dtype, name, ...) \
  SCULL_DISPATCH(dtype, #name, SCULL_FLOATING_CASES(__VA_ARGS__) SCULL_HALF_CASES(__VA_ARGS__))
#define PD_DISPATCH_FLOATING_AND_INTEGRAL_TYPES(dtype, name, ...) \
  SCULL_DISPATCH(dtype, #name, SCULL_FLOATING_CASES(__VA_ARGS__) SCULL_INTEGRAL_CASES(__VA_ARGS__))
#define PD_DISPATCH_FLOATING_AND_COMPLEX_TYPES(dtype, name, ...) \
  SCULL_DISPATCH(dtype, #name, SCULL_FLOATING_CASES(__VA_ARGS__) SCULL_COMPLEX_CASES(__VA_ARGS__))
#define PD_DISPATCH_FLOATING_AND_INTEGRAL_AND_COMPLEX_TYPES(dtype, name, ...) \
  SCULL_DISPATCH(dtype, #name, SCULL_FLOATING_CASES(__VA_ARGS__) \
                 SCULL_INTEGRAL_CASES(__VA_ARGS__) SCULL_COMPLEX_CASES(__VA_ARGS__))
// clang-format on
