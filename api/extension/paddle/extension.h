#pragma once

// Paddle's interface for custom ops, as a header-only layer over Scull's plug-in table. It needs
// C++17, and links nothing of Scull's.

#if __cplusplus < 201703L && !defined(_MSC_VER)
#error "paddle/extension.h needs C++17"
#endif

// Paddle's header brings these in, and sources rely on that.
#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <iostream>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#if defined(__CUDACC__) && !defined(PADDLE_WITH_CUDA)
#define PADDLE_WITH_CUDA
#endif
#ifdef PADDLE_WITH_CUDA
#include <cuda_runtime.h>
using gpuStream_t = cudaStream_t;
#endif
#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

#include "../../c/plugin.h"
#include "extension/portability.h"

// Each library has its own list of ops, and must not meet another's names or the real Paddle's.
SCULL_BEGIN_HIDDEN
#include "extension/dispatch.h"
#include "extension/op_builder.h"
#include "extension/ops.h"
#ifdef PADDLE_WITH_CUDA
#include "extension/cuda_stream.h"
#endif
SCULL_END_HIDDEN

// It has a name of its own, so that the same library may also define scull_plugin_init.
extern "C" SCULL_PLUGIN_EXPORT inline int scull_paddle_ops_init(const scull_plugin_api* api,
                                                                scull_plugin* plugin) {
  return paddle::scull_glue::DeclareNewOps(api, plugin);
}
