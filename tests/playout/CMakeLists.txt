# The perft tests' awkward positions serve here too.
add_executable(playout_tests test_playout.c ../perft/support.c ../runner.c)
target_link_libraries(playout_tests PRIVATE rookery_playout rookery_gpu PkgConfig::CHECK)

add_test(NAME playout_cpu COMMAND playout_tests)
add_test(NAME playout_gpu COMMAND playout_tests gpu)
set_tests_properties(playout_gpu PROPERTIES SKIP_RETURN_CODE 77)
