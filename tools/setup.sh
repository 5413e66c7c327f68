#!/bin/sh
# Installs what Rookery needs on Debian or Ubuntu. Python packages go into .venv.
set -eu
cd "$(dirname "$0")/.."

usage="Usage: tools/setup.sh [--tests] [--lint] [--release] [--cuda]
  --tests    also what the tests and the Python tools need
  --lint     also the linters, sanitizers and fuzzers (implies --tests)
  --release  also what .ci/release needs (implies --tests and --cuda)
  --cuda     a CUDA compiler in .venv, even if no GPU is found"

packages="build-essential cmake libfathom-dev libjansson-dev"
requirements=""
wants_cuda=false
wheel_cuda_major=13

add_tests() {
    packages="$packages check pkg-config python3-venv"
    requirements="$requirements -r tests/requirements.txt"
}

for argument; do
    case $argument in
    --tests) add_tests ;;
    --lint)
        add_tests
        packages="$packages clang clang-format clang-tidy git libclang-rt-dev"
        requirements="$requirements -r .ci/requirements.txt"
        ;;
    --release)
        add_tests
        packages="$packages clang file fish gcc-aarch64-linux-gnu git libc6-dev-arm64-cross"
        packages="$packages polyglot qemu-user xauth xboard xvfb zsh"
        wants_cuda=true
        ;;
    --cuda) wants_cuda=true ;;
    --help) echo "$usage" && exit 0 ;;
    *) echo "$usage" >&2 && exit 2 ;;
    esac
done

has_toolkit() {
    command -v nvcc >/dev/null || [ -x /usr/local/cuda/bin/nvcc ] || [ -x .venv/cuda/bin/nvcc ]
}

# The distributions' own CUDA packages bring driver libraries that can break a working driver.
if ! $wants_cuda && ! has_toolkit; then
    driver_major=$(nvidia-smi 2>/dev/null | sed -n 's/.*CUDA Version: *\([0-9]*\).*/\1/p')
    if [ "${driver_major:-0}" -ge $wheel_cuda_major ]; then
        wants_cuda=true
    elif [ -n "$driver_major" ]; then
        echo "This driver runs CUDA $driver_major. To use the GPU, update the driver or install" \
            "CUDA Toolkit $driver_major; until then Rookery builds for the CPU." >&2
    fi
fi
if $wants_cuda; then
    packages="$packages python3-venv"
    requirements="$requirements -r tools/cuda-requirements.txt"
fi

missing=""
for package in $packages; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
        missing="$missing $package"
done
if [ -n "$missing" ]; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing
fi

if [ -n "$requirements" ]; then
    [ -x .venv/bin/pip ] || python3 -m venv .venv
    .venv/bin/pip install --quiet $requirements
fi

# Gives the wheels the layout of a toolkit, where the Makefile looks for one.
if $wants_cuda; then
    (cd .venv && ln -sfn lib/python3*/site-packages/nvidia/cu$wheel_cuda_major cuda)
    ln -sfn lib .venv/cuda/lib64
    ln -sf libcudart.so.$wheel_cuda_major .venv/cuda/lib/libcudart.so
fi
