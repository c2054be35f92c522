#pragma once

#include <span>

#include "api/extension/kernel.h"

namespace scull::plugins {

// Runs a registered op for a plug-in's kernel, with that kernel's permissions and limits.
void CallOp(const KernelCall& call, const char* place, std::string_view type,
            std::span<const scull_op_argument> inputs, std::span<const scull_op_attr> attrs,
            std::span<scull_op_argument> outputs);

}  // namespace scull::plugins
