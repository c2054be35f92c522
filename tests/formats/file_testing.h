#pragma once

// Helpers for tests that read and write files. tests/paddle/file_fixtures.py makes the fixtures.

#include <cstring>
#include <string>
#include <vector>

#include "framework/core/log.h"
#include "framework/registry/op_registry.h"
#include "tests/testing.h"

namespace scull::testing {

inline std::string Fixture(const std::string& name) { return "tests/fixtures/files/" + name; }

// What the fixtures hold: byte k is 37 k + 11, or its lowest bit in a bool. Long ones also count
// blocks, so that no misplaced block goes unseen.
inline DenseTensor Pattern(DataType dtype, const DDim& dims = {2, 3}, const LoD& lod = {}) {
  DenseTensor tensor(dtype, dims);
  auto* bytes = static_cast<uint8_t*>(tensor.mutable_data(CPUPlace(), dtype));
  const size_t mask = dtype == DataType::kBool ? 1 : 255;
  for (size_t k = 0, end = tensor.bytes(); k < end; ++k) {
    bytes[k] = (37 * k + 11 + k / 251 + k / 65521) & mask;
  }
  tensor.set_lod(lod);
  return tensor;
}

inline DenseTensor LodPattern() {
  return Pattern(DataType::kFloat32, {5, 2}, {{0, 1, 3}, {0, 2, 2, 5}});
}

inline void CheckIdentical(const DenseTensor& got, const DenseTensor& want) {
  REQUIRE(ToString(got) == ToString(want));
  CHECK(got.lod() == want.lod());
  CHECK(std::memcmp(CopyTo(got, CPUPlace()).raw_data(), want.raw_data(), want.bytes()) == 0);
}

inline DenseTensor& TensorIn(Scope& scope, const std::string& name) {
  return *scope.Var(name)->GetMutable<DenseTensor>();
}

// Runs a file op whose only slot, X for a save and Out for a load, holds `names`.
inline void RunFileOp(const std::string& type, const std::vector<std::string>& names,
                      const AttributeMap& attrs, Scope& scope, const Place& place = CPUPlace(),
                      const FilePermissions& permissions = {}) {
  const auto op = type.starts_with("save")
                      ? OpRegistry::CreateOp(type, {{"X", names}}, {}, attrs)
                      : OpRegistry::CreateOp(type, {}, {{"Out", names}}, attrs);
  op->file_permissions() = permissions;
  op->Run(scope, place);
}

// Collects warnings while it lives.
struct Warnings {
  Warnings() {
    SetWarningHandler([this](std::string_view message) { text += StrCat(message, "\n"); });
  }
  ~Warnings() { SetWarningHandler({}); }
  std::string text;
};

inline const std::vector<std::string> kPaddleTypes = {
    "bfloat16", "bool",  "complex128", "complex64", "float16", "float32",
    "float64",  "int16", "int32",      "int64",     "int8",    "uint8"};

}  // namespace scull::testing
