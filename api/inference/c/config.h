#pragma once

#include <exception>

#include "api/inference/c/arrays.h"
#include "api/inference/c/pd_config.h"
#include "api/inference/paddle_inference_api.h"

struct PD_Config {
  paddle_infer::Config config;
  // A setter returns nothing, so the first that fails makes PD_PredictorCreate fail.
  std::exception_ptr failure;
};

namespace paddle_infer::c_api {

inline Config& Of(PD_Config* config) { return Required(config, "config")->config; }

template <typename Setter>
void Change(PD_Config* config, const Setter& set,
            const char* function = __builtin_FUNCTION()) noexcept {
  try {
    set(Of(config));
  } catch (...) {
    ReportFailure(function);
    if (!config || config->failure) return;
    config->failure = std::current_exception();
    config->config.SetInValid();
  }
}

}  // namespace paddle_infer::c_api

// These define PD_Config##name as a call of a member of paddle_infer::Config.
#define SCULL_PD_ACTION(name, member)              \
  void PD_Config##name(PD_Config* config) {        \
    Change(config, [](Config& c) { c.member(); }); \
  }                                                \
  static_assert(true)

#define SCULL_PD_SWITCH(name, member)                          \
  void PD_Config##name(PD_Config* config, PD_Bool enable) {    \
    Change(config, [&](Config& c) { c.member(enable != 0); }); \
  }                                                            \
  static_assert(true)

#define SCULL_PD_GETTER(Result, name, member)                       \
  Result PD_Config##name(PD_Config* config) {                       \
    return Guarded<Result>(0, [&] { return Of(config).member(); }); \
  }                                                                 \
  static_assert(true)
