# A thin front for CMake.
#   make                                       builds build/rookery
#   make test                                  builds and runs the tests
#   make install [PREFIX=folder]               installs it, under /usr/local by default
#   make package                               a TGZ and a DEB for every GPU, in build-package
#   make EXE=name [CC=compiler] [EVALFILE=net] also copies the program to ./name, for OpenBench
# CMAKE_FLAGS passes settings on: make CMAKE_FLAGS=-DROOKERY_CUDA=OFF

JOBS ?= $(shell nproc)
NVCC ?= $(CUDACXX)
PYTHON ?= $(wildcard $(CURDIR)/.venv/bin/python)

# CMake cannot change the compiler of a folder that it has configured.
ifeq ($(origin CC),command line)
BUILD ?= build-$(notdir $(firstword $(CC)))
endif
ifneq ($(filter package,$(MAKECMDGOALS)),)
BUILD ?= build-package
endif
BUILD ?= build

CONFIGURE = cmake -S . -B $(BUILD) $(if $(NVCC),-DCMAKE_CUDA_COMPILER=$(NVCC)) \
            $(if $(EVALFILE),-DROOKERY_NETWORK="$$(realpath "$(EVALFILE)")",-UROOKERY_NETWORK)
COMPILE = MAKEFLAGS=--no-print-directory cmake --build $(BUILD) --parallel $(JOBS)

.PHONY: all test install package clean
.NOTPARALLEL:

all:
	$(CONFIGURE) $(CMAKE_FLAGS)
	$(COMPILE) --target rookery manual
ifdef EXE
	install $(BUILD)/rookery "$(EXE)"
endif

test:
	$(CONFIGURE) -DROOKERY_TESTS=ON $(if $(PYTHON),-DPython3_EXECUTABLE="$(PYTHON)") $(CMAKE_FLAGS)
	$(COMPILE)
	ctest --test-dir $(BUILD) --output-on-failure --parallel $(JOBS)

# Keeps the settings of the build before it, which sudo's environment could change.
install:
	test -f $(BUILD)/cmake_install.cmake || $(CONFIGURE) $(CMAKE_FLAGS)
	$(COMPILE) --target rookery manual
	cmake --install $(BUILD) $(if $(PREFIX),--prefix "$(PREFIX)")

package:
	$(CONFIGURE) -DROOKERY_GPUS=all $(CMAKE_FLAGS)
	$(COMPILE) --target package

clean:
	rm -rf $(BUILD)
