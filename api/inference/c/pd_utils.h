/* Freeing what the other functions give. Each also frees what its argument points to, and takes
 * NULL. */
#ifndef SCULL_INFERENCE_PD_UTILS_H_
#define SCULL_INFERENCE_PD_UTILS_H_

#include "pd_types.h"

#ifdef __cplusplus
extern "C" {
#endif

void PD_OneDimArrayInt32Destroy(PD_OneDimArrayInt32* array);
void PD_OneDimArrayInt64Destroy(PD_OneDimArrayInt64* array);
void PD_OneDimArraySizeDestroy(PD_OneDimArraySize* array);
void PD_OneDimArrayCstrDestroy(PD_OneDimArrayCstr* array);
void PD_TwoDimArraySizeDestroy(PD_TwoDimArraySize* array);
void PD_CstrDestroy(PD_Cstr* text);
void PD_IOInfoDestroy(PD_IOInfo* info);
void PD_IOInfosDestroy(PD_IOInfos* infos);

#ifdef __cplusplus
}
#endif

#endif /* SCULL_INFERENCE_PD_UTILS_H_ */
