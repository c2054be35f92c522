/* Paddle Inference's C API, as libpaddle_inference_c exports it.
 *
 * No exception leaves any function. One that fails prints why, keeps the message for
 * PD_GetLastError, and returns NULL, FALSE, 0 or an empty array. A config on which a call has
 * failed creates no predictor, and an input on which one has failed is accepted by no run. */
#ifndef SCULL_INFERENCE_PD_INFERENCE_API_H_
#define SCULL_INFERENCE_PD_INFERENCE_API_H_

#include "pd_common.h"
#include "pd_config.h"
#include "pd_predictor.h"
#include "pd_tensor.h"
#include "pd_types.h"
#include "pd_utils.h"

#endif /* SCULL_INFERENCE_PD_INFERENCE_API_H_ */
