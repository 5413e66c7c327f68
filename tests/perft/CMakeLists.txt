add_executable(perft_tests suites.c support.c test_counter.c test_driver.c test_gpu.c ../runner.c)
target_link_libraries(perft_tests PRIVATE rookery_perft rookery_gpu PkgConfig::CHECK)

add_test(NAME perft_cpu COMMAND perft_tests)
add_test(NAME perft_gpu COMMAND perft_tests gpu)
set_tests_properties(perft_gpu PROPERTIES SKIP_RETURN_CODE 77)
