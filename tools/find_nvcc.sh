#!/bin/sh
# Prints the CUDA compiler to build Rookery with, or else one line that says why there is none.
# Usage: tools/find_nvcc.sh [--any-gpu] [NVCC]
#   --any-gpu  the build is for other machines, so this one's card and driver do not matter
#   NVCC       the compiler to try first
# The status is 0 with a compiler, 3 if the wheels of tools/cuda-requirements.txt would give this
# machine's card one, and otherwise 1.
set -u
root=$(cd "$(dirname "$0")/.." && pwd)
toolkit=${CUDA_HOME:-/usr/local/cuda}

oldest_cuda=12
oldest_gpu=75 # compute capability 7.5
wheel_cuda=$(sed -n 's/^nvidia-cuda-nvcc==\([0-9]*\).*/\1/p' "$root/tools/cuda-requirements.txt")

any_gpu=false
if [ "${1:-}" = --any-gpu ]; then any_gpu=true && shift; fi
preferred=${1:-${CUDACXX:-}}

give_up() {
    echo "$1"
    exit "${2:-1}"
}

# A compiler without a card is mostly on a login node or in an image, and builds for other machines.
choose() {
    $has_card || $any_gpu ||
        echo "Rookery will play on the CPU here, and gets GPU code for other machines: $no_card." >&2
    echo "$1"
    exit 0
}

# Sets has_card, and driver_cuda where the driver tells it.
inspect_card() {
    if ! report=$(nvidia-smi 2>&1); then
        command -v nvidia-smi >/dev/null && no_card="nvidia-smi finds no usable GPU"
        return
    fi
    has_card=true
    # Drivers from 610 write "CUDA UMD Version".
    driver_cuda=$(echo "$report" | sed -n 's/.*CUDA[A-Za-z ]*Version *: *\([0-9][0-9]*\).*/\1/p' |
        head -n 1)
    best=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
        sed -n 's/^ *\([0-9][0-9]*\)\.\([0-9]\) *$/\1\2/p' | sort -n | tail -n 1)
    [ "${best:-$oldest_gpu}" -ge $oldest_gpu ] ||
        give_up "the GPU is older than Turing (compute capability 7.5)"
    [ "${driver_cuda:-$oldest_cuda}" -ge $oldest_cuda ] ||
        give_up "the driver runs only CUDA $driver_cuda; update it to one for CUDA $wheel_cuda"
}

candidates() {
    [ -z "$preferred" ] || command -v "$preferred"
    echo "$PATH" | tr : '\n' | sed 's|$|/nvcc|'
    printf '%s\n' "$toolkit/bin/nvcc" "$root/.venv/cuda/bin/nvcc" "$toolkit"-*/bin/nvcc
}

# A compiler may be too old for this system's gcc or glibc, or lack a library that Rookery needs.
try_to_build() {
    folder=$(mktemp -d) || return
    printf '%s\n' '#include <cub/block/block_scan.cuh>' '#include <curand_kernel.h>' \
        '__global__ void kernel() {}' 'int main() { kernel<<<1, 1>>>(); }' >"$folder/trial.cu"
    "$1" -std=c++17 -o "$folder/trial" "$folder/trial.cu" 2>&1 </dev/null
    status=$?
    rm -rf "$folder"
    return $status
}

# Prints nothing for a compiler that will do.
objection_to() {
    major=$("$1" --version 2>/dev/null </dev/null | sed -n 's/.*release \([0-9][0-9]*\).*/\1/p')
    if [ -z "$major" ]; then
        echo "$1 does not run"
    elif [ "$major" -lt $oldest_cuda ]; then
        echo "$1 is of CUDA $major, and $oldest_cuda or later is needed"
    elif [ "$major" -gt "${driver_cuda:-$major}" ]; then
        echo "$1 is of CUDA $major, which the driver cannot run"
    elif ! messages=$(try_to_build "$1"); then
        echo "$1 fails on this system ($(echo "$messages" | grep -i -m 1 error))"
    fi
}

has_card=false
driver_cuda=""
no_card="there is no NVIDIA driver"
$any_gpu || inspect_card

reason=""
while read -r nvcc; do
    [ -f "$nvcc" ] && [ -x "$nvcc" ] || continue
    objection=$(objection_to "$nvcc")
    [ -n "$objection" ] || choose "$nvcc"
    # Once the wheels are there, what is wrong with them says most.
    case $nvcc in "$root"/.venv/*) reason=$objection ;; *) reason=${reason:-$objection} ;; esac
done <<END
$(candidates | awk '!seen[$0]++')
END
reason=${reason:-"no CUDA compiler is installed"}

$any_gpu && give_up "$reason"
$has_card || give_up "$no_card, and $reason"
[ "${driver_cuda:-$wheel_cuda}" -ge "$wheel_cuda" ] ||
    give_up "$reason; install CUDA Toolkit $driver_cuda, or a driver for CUDA $wheel_cuda"
give_up "$reason" 3
