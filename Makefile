# A thin front for CMake.
#   make                                       builds build/rookery
#   make test                                  builds and runs the tests
#   make EXE=name [CC=compiler] [EVALFILE=net] also copies the program to ./name, for OpenBench
# CMAKE_FLAGS passes settings on: make CMAKE_FLAGS=-DROOKERY_CUDA=OFF

JOBS ?= $(shell nproc)
NVCC ?= $(firstword $(CUDACXX) $(shell command -v nvcc) \
                    $(wildcard /usr/local/cuda/bin/nvcc $(CURDIR)/.venv/cuda/bin/nvcc))
PYTHON ?= $(wildcard $(CURDIR)/.venv/bin/python)

# CMake cannot change the compiler of a folder that it has configured.
ifeq ($(origin CC),command line)
BUILD ?= build-$(notdir $(firstword $(CC)))
endif
BUILD ?= build

CONFIGURE = cmake -S . -B $(BUILD) $(if $(NVCC),-DCMAKE_CUDA_COMPILER=$(NVCC)) \
            $(if $(EVALFILE),-DROOKERY_NETWORK="$$(realpath "$(EVALFILE)")",-UROOKERY_NETWORK)
COMPILE = MAKEFLAGS=--no-print-directory cmake --build $(BUILD) --parallel $(JOBS)

.PHONY: all test clean
.NOTPARALLEL:

all:
	$(CONFIGURE) $(CMAKE_FLAGS)
	$(COMPILE) --target rookery
ifdef EXE
	install $(BUILD)/rookery "$(EXE)"
endif

test:
	$(CONFIGURE) -DROOKERY_TESTS=ON $(if $(PYTHON),-DPython3_EXECUTABLE="$(PYTHON)") $(CMAKE_FLAGS)
	$(COMPILE)
	ctest --test-dir $(BUILD) --output-on-failure --parallel $(JOBS)

clean:
	rm -rf $(BUILD)
