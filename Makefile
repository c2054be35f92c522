# A short front for the CMake presets. CMAKE_FLAGS is passed on when configuring.

BUILD_PACKAGES := g++ cmake ninja-build ccache pkg-config catch2 flatbuffers-compiler \
  libabsl-dev libcli11-dev libeigen3-dev libflatbuffers-dev libhwy-dev libjpeg-dev \
  libkissfft-dev libprotobuf-dev libsimdjson-dev libspdlog-dev protobuf-compiler
# For the command alone. The last five are what the static libarchive needs.
BUILD_PACKAGES += libvips-dev libyaml-cpp-dev libarchive-dev \
  libbz2-dev liblzma-dev libzstd-dev nettle-dev zlib1g-dev
TEST_PACKAGES := python3-numpy python3-pil graphviz

.PHONY: demo test build configure
.NOTPARALLEL:

demo: configure
	cmake --build --preset release --target scull_cli example_classify
	build/release/bin/scull inspect examples/digits/model
	@echo
	build/release/bin/example_classify examples/digits

test: BUILD_PACKAGES += $(TEST_PACKAGES)
test: build
	ctest --preset release --parallel $$(nproc)

build: configure
	cmake --build --preset release

configure:
	@.ci/install $(BUILD_PACKAGES)
	cmake --preset release -DCMAKE_CXX_COMPILER_LAUNCHER=$$(command -v ccache) \
	  -DCMAKE_CUDA_COMPILER_LAUNCHER=$$(command -v ccache) $(CMAKE_FLAGS)
