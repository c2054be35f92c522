#include "framework/os/type_name.h"

#if __has_include(<cxxabi.h>)
#include <cxxabi.h>
#endif

#include <cstdlib>
#include <memory>

namespace scull {

std::string ReadableName(const std::type_info& type) {
#if __has_include(<cxxabi.h>)
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  if (name) return name.get();
#endif
  return type.name();
}

}  // namespace scull
