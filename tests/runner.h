/* The `main` of every Check program: it runs the tests for the CPU, or with the argument `gpu`,
 * those that need a GPU. */
#pragma once

#include <check.h>
#include <stdbool.h>

/* Each program defines it. */
void add_suites(SRunner *runner, bool on_gpu);

/* Sanitizers make a test many times as slow, and cannot follow the emulated warp's fibers. */
bool is_sanitized(void);
