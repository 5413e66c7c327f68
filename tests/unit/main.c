/* Runs one program's tests: those for the CPU, or with the argument `gpu`, those for the GPU. */
#include "gpu/gpu.h"
#include "tests/unit/support.h"

#include <stdio.h>

enum { STATUS_SKIPPED = 77, HANG_SECONDS = 300 };

int main(int argc, char **argv) {
    bool on_gpu = argc > 1 && strcmp(argv[1], "gpu") == 0;
    Error why;
    if (on_gpu && gpu_count(&why) == 0) {
        printf("skipped: %s\n", why.text);
        return STATUS_SKIPPED;
    }
    tables_init(gpu_random_fill);
    TCase *tests = tcase_create(on_gpu ? "gpu" : "cpu");
    tcase_set_timeout(tests, HANG_SECONDS);
    add_tests(tests, on_gpu);
    Suite *suite = suite_create(argv[0]);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    /* CUDA does not survive a fork. */
    if (on_gpu) srunner_set_fork_status(runner, CK_NOFORK);
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? 0 : 1;
}
