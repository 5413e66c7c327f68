add_library(unit_support STATIC reference.c suite.c support.c ../runner.c)
target_link_libraries(unit_support PUBLIC rookery_gpu_testing PkgConfig::CHECK)

# With GPU, the program also has tests that need one.
function(add_unit_test name)
    add_executable(test_${name} test_${name}.c)
    target_link_libraries(test_${name} PRIVATE unit_support)
    add_test(NAME ${name} COMMAND test_${name})
    if("GPU" IN_LIST ARGN)
        add_test(NAME ${name}_gpu COMMAND test_${name} gpu)
        set_tests_properties(${name}_gpu PROPERTIES SKIP_RETURN_CODE 77)
    endif()
endfunction()

add_unit_test(merging GPU)
add_unit_test(warp GPU)
foreach(name engine evaluation fen games notation random rules search_parts)
    add_unit_test(${name})
endforeach()

# The program needs only cuRAND's headers. Its library, if installed, is a second witness.
if(HAVE_CUDA)
    target_compile_definitions(test_random PRIVATE HAVE_CUDA)
    find_package(CUDAToolkit QUIET)
    if(TARGET CUDA::curand)
        target_compile_definitions(test_random PRIVATE HAVE_LIBCURAND)
        target_link_libraries(test_random PRIVATE CUDA::curand)
    endif()
endif()
