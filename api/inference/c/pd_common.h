/* The scalar types. Bindings repeat these numbers, so they can never change. */
#ifndef SCULL_INFERENCE_PD_COMMON_H_
#define SCULL_INFERENCE_PD_COMMON_H_

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* Paddle's marks of ownership. The caller must destroy a result marked "give". */
#define __pd_give
#define __pd_take
#define __pd_keep

/* Wrappers put this on their own functions too. */
#ifdef _WIN32
#define PADDLE_CAPI_EXPORT __declspec(dllexport)
#else
#define PADDLE_CAPI_EXPORT __attribute__((visibility("default")))
#endif

typedef int8_t PD_Bool;
#ifndef TRUE
#define TRUE 1
#define FALSE 0
#endif

typedef int32_t PD_PrecisionType;
enum { PD_PRECISION_FLOAT32, PD_PRECISION_INT8, PD_PRECISION_HALF };

typedef int32_t PD_PlaceType;
enum { PD_PLACE_UNK = -1, PD_PLACE_CPU, PD_PLACE_GPU, PD_PLACE_XPU, PD_PLACE_CUSTOM };

typedef int32_t PD_DataType;
enum {
  PD_DATA_UNK = -1,
  PD_DATA_FLOAT32,
  PD_DATA_INT32,
  PD_DATA_INT64,
  PD_DATA_UINT8,
  PD_DATA_INT8
};

typedef struct PD_Config PD_Config;
typedef struct PD_Predictor PD_Predictor;
typedef struct PD_Tensor PD_Tensor;

#endif /* SCULL_INFERENCE_PD_COMMON_H_ */
