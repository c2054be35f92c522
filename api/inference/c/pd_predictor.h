/* Running a model. One thread may use a predictor and its handles at a time. */
#ifndef SCULL_INFERENCE_PD_PREDICTOR_H_
#define SCULL_INFERENCE_PD_PREDICTOR_H_

#include "pd_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The config stays the caller's, as it does since Paddle 2.5. */
__pd_give PD_Predictor* PD_PredictorCreate(PD_Config* config);
__pd_give PD_Predictor* PD_PredictorClone(PD_Predictor* predictor);
/* Its handles stay usable until they are destroyed too. */
void PD_PredictorDestroy(PD_Predictor* predictor);

size_t PD_PredictorGetInputNum(PD_Predictor* predictor);
size_t PD_PredictorGetOutputNum(PD_Predictor* predictor);
__pd_give PD_OneDimArrayCstr* PD_PredictorGetInputNames(PD_Predictor* predictor);
__pd_give PD_OneDimArrayCstr* PD_PredictorGetOutputNames(PD_Predictor* predictor);
__pd_give PD_IOInfos* PD_PredictorGetInputInfos(PD_Predictor* predictor);
__pd_give PD_IOInfos* PD_PredictorGetOutputInfos(PD_Predictor* predictor);
__pd_give PD_Tensor* PD_PredictorGetInputHandle(PD_Predictor* predictor, const char* name);
__pd_give PD_Tensor* PD_PredictorGetOutputHandle(PD_Predictor* predictor, const char* name);

PD_Bool PD_PredictorRun(PD_Predictor* predictor);
void PD_PredictorClearIntermediateTensor(PD_Predictor* predictor);
uint64_t PD_PredictorTryShrinkMemory(PD_Predictor* predictor);

const char* PD_GetVersion(void);
/* Not in Paddle: the message of this thread's last failure, valid until its next one. */
const char* PD_GetLastError(void);

#ifdef __cplusplus
}
#endif

#endif /* SCULL_INFERENCE_PD_PREDICTOR_H_ */
