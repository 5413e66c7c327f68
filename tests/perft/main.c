/* Runs the CPU's tests, or the GPU's when it is given an argument. */
#include "gpu/gpu.h"
#include "tests/perft/support.h"

#include <stdio.h>
#include <stdlib.h>

enum { EXIT_SKIPPED = 77 };

int main(int argc, char **argv) {
    (void)argv;
    bool on_gpu = argc > 1;
    Error error;
    if (on_gpu && gpu_count(&error) == 0) {
        printf("skipped: %s\n", error.text);
        return EXIT_SKIPPED;
    }
    tables_init(philox_fill);
    SRunner *runner = srunner_create(on_gpu ? gpu_suite() : counter_suite());
    if (on_gpu)
        srunner_set_fork_status(runner, CK_NOFORK); /* CUDA does not survive a fork */
    else
        srunner_add_suite(runner, driver_suite());
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
