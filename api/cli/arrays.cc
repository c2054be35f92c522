#include "api/cli/arrays.h"

#include <cmath>

#include "api/cli/text.h"
#include "framework/core/complex_types.h"
#include "framework/formats/npy.h"

namespace scull::cli {
namespace {

constexpr std::string_view kExtension = ".npy";

}  // namespace

Npz::Npz(std::string path) : path_(std::move(path)), files_(ReadArchive(path_)) {
  std::erase_if(files_, [](const auto& file) {
    return !file.first.ends_with(kExtension) || file.first.starts_with("__MACOSX/");
  });
  SCULL_ENFORCE(!files_.empty(), "'", path_, "' is an archive with no .npy array in it");
}

std::vector<std::string> Npz::names() const {
  std::vector<std::string> names;
  for (const auto& [file, bytes] : files_) {
    names.push_back(file.substr(0, file.size() - kExtension.size()));
  }
  return names;
}

bool Npz::Has(const std::string& name) const { return files_.contains(StrCat(name, kExtension)); }

DenseTensor Npz::Take(const std::string& name) try {
  return ParseNpy(files_.extract(StrCat(name, kExtension)).mapped());
} catch (...) {
  RethrowWithContext(StrCat("for '", name, kExtension, "' in '", path_, "': "));
}

DenseTensor InWidthOf(const TensorInfo& input, const DenseTensor& array, const std::string& path) {
  using enum DataType;
  const auto is = [&](DataType from, DataType to) {
    return array.dtype() == from && input.dtype == to;
  };
  const bool narrows_reals = is(kFloat64, kFloat32) || is(kComplex128, kComplex64);
  if (!narrows_reals && !is(kInt32, kInt64) && !is(kInt64, kInt32)) return array;
  DenseTensor converted = TransDataType(array, input.dtype);
  const auto check = [&](auto value, bool fits) {
    SCULL_ENFORCE(fits, "input '", input.name, "' takes ", input.dtype, ", which cannot hold the ",
                  value, " in '", path, "'");
  };
  const DenseTensor before = IsComplex(input.dtype) ? PartsOf(array) : array;
  const DenseTensor after = IsComplex(input.dtype) ? PartsOf(converted) : converted;
  for (int64_t i = 0; i < before.numel(); ++i) {
    if (array.dtype() == kInt64) {
      check(before.data<int64_t>()[i], before.data<int64_t>()[i] == after.data<int32_t>()[i]);
    } else if (narrows_reals) {
      const double value = before.data<double>()[i];
      check(value, std::isinf(value) == std::isinf(after.data<float>()[i]));
    }
  }
  PrintNote(StrCat(input.name, ": ", path, " converted from ", array.dtype(), " to ", input.dtype));
  return converted;
}

}  // namespace scull::cli
