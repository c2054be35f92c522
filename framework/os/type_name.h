#pragma once

#include <string>
#include <typeinfo>

namespace scull {

// As source code spells it.
std::string ReadableName(const std::type_info& type);

}  // namespace scull
