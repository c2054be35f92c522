#pragma once

// Whole models, to and from files.

#include <string>

#include "framework/program/program.h"

namespace scull {

enum class WeightsLayout {
  kCombined,     // PREFIX.pdmodel and PREFIX.pdiparams
  kSafetensors,  // PREFIX.pdmodel and PREFIX.safetensors, which Paddle does not read
  kSeparate,     // the folder PREFIX, with __model__ and a file for each weight
};

struct SaveOptions {
  WeightsLayout weights = WeightsLayout::kCombined;
  // Stores float32 weights as float16, and has the program widen them before it uses them.
  bool fp16 = false;
};

// Each file is replaced atomically, the program last.
SCULL_API void SaveModel(const Model& model, const std::string& path_prefix,
                         const SaveOptions& options = {});

// `path` is a folder, a program file or a path prefix, and `params` may name the weights.
SCULL_API Model LoadModel(const std::string& path, const std::string& params = {});

}  // namespace scull
