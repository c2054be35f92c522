#pragma once

#include <string>

#include "framework/registry/op_desc.h"

namespace scull {

inline OpDesc CopyOp(const std::string& from, const std::string& to) {
  return {"assign", {{"X", {from}}}, {{"Out", {to}}}};
}

}  // namespace scull
