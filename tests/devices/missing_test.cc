// A device that cannot be used is an error that says why, never a run on the CPU.

#include <dlfcn.h>

#include <cstring>

#include "framework/core/complex_types.h"
#include "framework/registry/op_table.h"
#include "tests/devices/device_testing.h"

namespace scull::testing {
namespace {

void Open(const Place& place) { Predictor("examples/digits/model", {.place = place}); }

TEST_CASE("an unknown kind of device names the library that would serve it") {
  CHECK_THROWS_WITH(Open(Place("xpu")), Says("libscull_device_xpu.so is not beside"));
  CHECK(CodeOf([] { Open(Place("xpu")); }) == StatusCode::kUnavailable);
}

TEST_CASE("CUDA says what it lacks") {
  setenv("CUDA_VISIBLE_DEVICES", "", 1);  // so that this holds on a machine with a GPU too
  const bool has_driver = dlopen("libcuda.so.1", RTLD_LAZY) != nullptr;
  const char* reason = !SCULL_HAS_CUDA ? "there is no back end for device 'cuda'"
                       : has_driver    ? "cannot use cuda:0: the NVIDIA driver"
                                       : "cannot use cuda:0: no NVIDIA driver is installed";
  CHECK_THROWS_WITH(Open(CUDAPlace()), Says(reason));
  CHECK(CodeOf([] { Open(CUDAPlace()); }) == StatusCode::kUnavailable);
  CHECK_THROWS_WITH(CopyTo(Noise({1}), CUDAPlace()), Says(reason));
}

TEST_CASE("back ends load without hardware, and keep every type that common kernels have") {
  const std::vector<std::string> kinds = DeviceKinds();
  CHECK(std::ranges::count(kinds, "cuda") == SCULL_HAS_CUDA);
  CHECK(RegistrationErrors() == std::vector<std::string>{});
  const auto types_on = [](const std::string& op, const std::string& kind) {
    std::string types;
    for (const DataType dtype : AllDataTypes()) {
      // Transcendental functions of complex numbers are the C library's, and so the CPU's alone.
      const auto on_cpu = FindKernel(op, {dtype, CPUPlace()});
      if (IsComplex(dtype) && on_cpu && std::strstr(on_cpu->at.file, "kernels/cpu/")) continue;
      if (FindKernel(op, {dtype, Place(kind)})) types += StrCat(dtype, " ");
    }
    return types;
  };
  for (const std::string& kind : kinds) {
    CHECK(types_on("conv2d", kind) == "float32 float64 ");
    for (const std::string& op : OpRegistry::Types()) {
      INFO(op << " on " << kind);
      if (op.starts_with('_')) continue;  // a device's private ops also hold float16
      if (HasKernelOn(op, Place(kind))) CHECK(types_on(op, kind) == types_on(op, "cpu"));
    }
  }
}

}  // namespace
}  // namespace scull::testing
