/* Puts one program's tests into a suite. */
#include "tests/unit/support.h"

enum { HANG_SECONDS = 300 };

void add_suites(SRunner *runner, bool on_gpu) {
    TCase *tests = tcase_create(on_gpu ? "gpu" : "cpu");
    tcase_set_timeout(tests, HANG_SECONDS);
    add_tests(tests, on_gpu);
    Suite *suite = suite_create("unit");
    suite_add_tcase(suite, tests);
    srunner_add_suite(runner, suite);
}
