#pragma once

// C++ values as the arrays that C callers own.

#include <string>
#include <vector>

#include "api/inference/c/guard.h"
#include "api/inference/c/pd_types.h"
#include "api/inference/paddle_tensor.h"

namespace paddle_infer::c_api {

struct IOInfo {
  std::string name;
  std::vector<int64_t> shape;
  DataType type;
};

PD_DataType ToC(DataType type);
PD_Cstr* ToC(const std::string& text);
PD_OneDimArrayInt32* ToC(const std::vector<int32_t>& values);
PD_OneDimArrayCstr* ToC(const std::vector<std::string>& texts);
PD_TwoDimArraySize* ToC(const std::vector<std::vector<size_t>>& lod);
PD_IOInfos* ToC(const std::vector<IOInfo>& infos);

// What `body` returns, as an array. The bindings do not look for NULL, so a failure is an empty
// one.
template <typename Body>
auto Give(const Body& body, const char* function = __builtin_FUNCTION()) noexcept {
  const auto value = Guarded(decltype(body())(), body, function);
  return Guarded<decltype(ToC(value))>(nullptr, [&] { return ToC(value); }, function);
}

}  // namespace paddle_infer::c_api
