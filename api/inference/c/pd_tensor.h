/* Handles to a predictor's inputs and outputs. */
#ifndef SCULL_INFERENCE_PD_TENSOR_H_
#define SCULL_INFERENCE_PD_TENSOR_H_

#include "pd_types.h"

#ifdef __cplusplus
extern "C" {
#endif

void PD_TensorDestroy(PD_Tensor* tensor);

const char* PD_TensorGetName(PD_Tensor* tensor);
PD_DataType PD_TensorGetDataType(PD_Tensor* tensor);
void PD_TensorReshape(PD_Tensor* tensor, size_t rank, int32_t* shape);
__pd_give PD_OneDimArrayInt32* PD_TensorGetShape(PD_Tensor* tensor);
void PD_TensorSetLod(PD_Tensor* tensor, PD_TwoDimArraySize* lod);
__pd_give PD_TwoDimArraySize* PD_TensorGetLod(PD_Tensor* tensor);

void PD_TensorCopyFromCpuFloat(PD_Tensor* tensor, const float* source);
void PD_TensorCopyFromCpuInt64(PD_Tensor* tensor, const int64_t* source);
void PD_TensorCopyFromCpuInt32(PD_Tensor* tensor, const int32_t* source);
void PD_TensorCopyFromCpuUint8(PD_Tensor* tensor, const uint8_t* source);
void PD_TensorCopyFromCpuInt8(PD_Tensor* tensor, const int8_t* source);

void PD_TensorCopyToCpuFloat(PD_Tensor* tensor, float* target);
void PD_TensorCopyToCpuInt64(PD_Tensor* tensor, int64_t* target);
void PD_TensorCopyToCpuInt32(PD_Tensor* tensor, int32_t* target);
void PD_TensorCopyToCpuUint8(PD_Tensor* tensor, uint8_t* target);
void PD_TensorCopyToCpuInt8(PD_Tensor* tensor, int8_t* target);

float* PD_TensorMutableDataFloat(PD_Tensor* tensor, PD_PlaceType place);
int64_t* PD_TensorMutableDataInt64(PD_Tensor* tensor, PD_PlaceType place);
int32_t* PD_TensorMutableDataInt32(PD_Tensor* tensor, PD_PlaceType place);
uint8_t* PD_TensorMutableDataUint8(PD_Tensor* tensor, PD_PlaceType place);
int8_t* PD_TensorMutableDataInt8(PD_Tensor* tensor, PD_PlaceType place);

float* PD_TensorDataFloat(PD_Tensor* tensor, PD_PlaceType* place, int32_t* size);
int64_t* PD_TensorDataInt64(PD_Tensor* tensor, PD_PlaceType* place, int32_t* size);
int32_t* PD_TensorDataInt32(PD_Tensor* tensor, PD_PlaceType* place, int32_t* size);
uint8_t* PD_TensorDataUint8(PD_Tensor* tensor, PD_PlaceType* place, int32_t* size);
int8_t* PD_TensorDataInt8(PD_Tensor* tensor, PD_PlaceType* place, int32_t* size);

#ifdef __cplusplus
}
#endif

#endif /* SCULL_INFERENCE_PD_TENSOR_H_ */
