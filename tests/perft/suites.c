#include "tests/perft/support.h"
#include "tests/runner.h"

void add_suites(SRunner *runner, bool on_gpu) {
    srunner_add_suite(runner, on_gpu ? gpu_suite() : counter_suite());
    if (!on_gpu) srunner_add_suite(runner, driver_suite());
}
