#pragma once

#include "api/inference/c/pd_tensor.h"
#include "api/inference/paddle_tensor.h"

struct PD_Tensor {
  std::unique_ptr<paddle_infer::Tensor> tensor;
};
