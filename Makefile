# A short front for the CMake presets. CMAKE_FLAGS is passed on when configuring.

TOOLS := g++ cmake ninja-build ccache pkg-config flatbuffers-compiler protobuf-compiler
LIBRARIES := catch2 libabsl-dev libcli11-dev libeigen3-dev libflatbuffers-dev libhwy-dev \
  libjpeg-dev libkissfft-dev libprotobuf-dev libsimdjson-dev libspdlog-dev
# For the command alone. The last five are what the static libarchive needs.
LIBRARIES += libvips-dev libyaml-cpp-dev libarchive-dev \
  libbz2-dev liblzma-dev libzstd-dev nettle-dev zlib1g-dev
TEST_PACKAGES := python3-numpy python3-pil graphviz
AARCH64_TOOLS := g++-aarch64-linux-gnu qemu-user
# Without its preloader, Wine fails to start when the heap happens to lie on an address that it needs.
WINDOWS_TOOLS := g++-mingw-w64-x86-64-posix dpkg-dev wine wine64 wine64-preloader

# A wheel is made for each. That for Python 3.12 or later serves all those versions.
PYTHONS := /usr/bin/python3

CONFIGURE = cmake -DCMAKE_CXX_COMPILER_LAUNCHER=$$(command -v ccache) $(CMAKE_FLAGS) --preset
TEST = ctest --parallel $$(nproc) --preset

.PHONY: demo test build configure aarch64 test-aarch64 configure-windows windows test-windows packages
.NOTPARALLEL:

demo: configure
	cmake --build --preset release --target scull_cli example_classify
	build/release/bin/scull inspect examples/digits/model
	@echo
	build/release/bin/example_classify examples/digits

test test-aarch64 test-windows: TOOLS += $(TEST_PACKAGES)

test: build
	$(TEST) release

build: configure
	cmake --build --preset release

configure:
	@.ci/install $(TOOLS) $(LIBRARIES)
	$(CONFIGURE) release -DCMAKE_CUDA_COMPILER_LAUNCHER=$$(command -v ccache)

aarch64:
	@.ci/install $(TOOLS) $(AARCH64_TOOLS)
	.platforms/aarch64/fetch_dependencies.sh $(LIBRARIES)
	$(CONFIGURE) aarch64
	cmake --build --preset aarch64

test-aarch64: aarch64
	$(TEST) aarch64
	$(TEST) aarch64-no-dot-products

configure-windows:
	@.ci/install $(TOOLS) $(WINDOWS_TOOLS)
	.platforms/build_dependencies.sh windows
	$(CONFIGURE) windows

windows: configure-windows
	cmake --build --preset windows

test-windows: windows
	.platforms/windows/wine.sh --start
	$(TEST) windows

packages: configure-windows
	@.ci/install python3-dev python3-venv
	.platforms/build_dependencies.sh linux
	$(CONFIGURE) package
	.platforms/make_packages.sh $(PYTHONS)
	.platforms/check_packages.sh $(PYTHONS)
