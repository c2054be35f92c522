#pragma once

// Everything that a program needs to load, build and run models and to add ops. The headers that
// this one reaches are the public ones.

// clang-format off
#include "api/needs_cxx20.h"
// clang-format on

#include "api/maths.h"
#include "api/plugin.h"
#include "api/predictor.h"
#include "api/save.h"
#include "framework/core/cpu_context.h"
#include "framework/core/log.h"
#include "framework/formats/file_streams.h"
#include "framework/formats/npy.h"
#include "framework/formats/program_proto.h"
#include "framework/formats/tensor_stream.h"
#include "framework/registry/kernel_function.h"
#include "framework/registry/op_builder.h"
#include "framework/registry/op_registry.h"
