# A toolchain file: builds for 64-bit Arm Linux with Debian's cross compiler, and runs the result
# under qemu-user.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu)
set(ROOKERY_CUDA OFF CACHE BOOL "The host's CUDA Toolkit cannot build for Arm")
