#include "api/cli/arrays.h"

#include <cmath>

#include "api/cli/archive.h"
#include "api/cli/text.h"
#include "framework/formats/npy.h"

namespace scull::cli {

NamedTensors ReadNpz(const std::string& path) {
  constexpr std::string_view kExtension = ".npy";
  NamedTensors arrays;
  for (auto& [file, bytes] : ReadArchive(path)) {
    if (!file.ends_with(kExtension) || file.starts_with("__MACOSX/")) continue;
    try {
      arrays[file.substr(0, file.size() - kExtension.size())] = ParseNpy(std::exchange(bytes, {}));
    } catch (...) {
      RethrowWithContext(StrCat("for '", file, "' in '", path, "': "));
    }
  }
  SCULL_ENFORCE(!arrays.empty(), "'", path, "' is an archive with no .npy array in it");
  return arrays;
}

DenseTensor InWidthOf(const TensorInfo& input, const DenseTensor& array, const std::string& path) {
  using enum DataType;
  const auto is = [&](DataType from, DataType to) {
    return array.dtype() == from && input.dtype == to;
  };
  if (!is(kFloat64, kFloat32) && !is(kInt32, kInt64) && !is(kInt64, kInt32)) return array;
  DenseTensor converted = TransDataType(array, input.dtype);
  const auto check = [&](auto value, bool fits) {
    SCULL_ENFORCE(fits, "input '", input.name, "' takes ", input.dtype, ", which cannot hold the ",
                  value, " in '", path, "'");
  };
  for (int64_t i = 0; i < array.numel(); ++i) {
    if (array.dtype() == kInt64) {
      check(array.data<int64_t>()[i], array.data<int64_t>()[i] == converted.data<int32_t>()[i]);
    } else if (array.dtype() == kFloat64) {
      const double value = array.data<double>()[i];
      check(value, std::isinf(value) == std::isinf(converted.data<float>()[i]));
    }
  }
  PrintNote(StrCat(input.name, ": ", path, " converted from ", array.dtype(), " to ", input.dtype));
  return converted;
}

}  // namespace scull::cli
