/* inference_from_c CELSIUS_MODEL */

#include "pd_inference_api.h"

PADDLE_CAPI_EXPORT int main(int argc, char** argv) {
  PD_Config* config = PD_ConfigCreate();
  PD_ConfigSetProgFile(config, argv[argc - 1]);
  PD_Predictor* predictor = PD_PredictorCreate(config);
  PD_ConfigDestroy(config);
  if (!predictor) return 1; /* the reason has been printed */

  PD_OneDimArrayCstr* names = PD_PredictorGetOutputNames(predictor);
  PD_Tensor* input = PD_PredictorGetInputHandle(predictor, "celsius");
  PD_Tensor* output = PD_PredictorGetOutputHandle(predictor, names->data[0]);
  int32_t count = 2;
  float degrees[] = {0, 100};
  PD_TensorReshape(input, 1, &count);
  PD_TensorCopyFromCpuFloat(input, degrees);
  if (PD_PredictorRun(predictor)) PD_TensorCopyToCpuFloat(output, degrees);

  PD_OneDimArrayCstrDestroy(names);
  PD_TensorDestroy(input);
  PD_TensorDestroy(output);
  PD_PredictorDestroy(predictor);
  return degrees[0] == 32 && degrees[1] == 212 ? 0 : 2;
}
