cmake_minimum_required(VERSION 3.22)
project(Rookery VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "UCI chess engine that searches on the CPU and an NVIDIA GPU together")

option(ROOKERY_CUDA "Use the CUDA Toolkit when it is installed" ON)
option(ROOKERY_TESTS "Build the tests" OFF)
option(ROOKERY_WERROR "Treat warnings as errors" OFF)
set(ROOKERY_GPUS local CACHE STRING "Which GPUs get machine code: local, all or fallback")
set(ROOKERY_DATA "" CACHE PATH "A folder of large test suites to run as well")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(ROOKERY_CUDA)
    include(gpu/compiler.cmake)
    choose_cuda_compiler()
else()
    set(WITHOUT_CUDA "ROOKERY_CUDA is off")
endif()
if(DEFINED WITHOUT_CUDA)
    message(NOTICE "Building without CUDA, to play on the CPU: ${WITHOUT_CUDA}")
else()
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
        include(gpu/architectures.cmake)
        choose_architectures()
    endif()
    enable_language(CXX CUDA)
    set(HAVE_CUDA ON)
endif()

if(ROOKERY_TESTS)
    enable_language(CXX) # for the warp emulator
endif()

find_package(Threads REQUIRED)

# Linked statically, so that the program runs with no file beside it.
find_library(JANSSON_LIBRARY libjansson.a REQUIRED)
find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)
add_library(Jansson STATIC IMPORTED)
set_target_properties(Jansson PROPERTIES
    IMPORTED_LOCATION ${JANSSON_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${JANSSON_INCLUDE_DIR})

include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(_GNU_SOURCE)
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wshadow>")
if(ROOKERY_WERROR)
    add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Werror>"
                        "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()

add_subdirectory(engine)
add_subdirectory(gpu)
add_subdirectory(perft)
add_subdirectory(uci)
add_subdirectory(tools)
add_subdirectory(tools/package)
if(ROOKERY_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
