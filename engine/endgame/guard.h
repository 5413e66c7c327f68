/* Surviving a bad read of a mapped file: one that is damaged deep inside, or whose disk is gone. */
#pragma once

#include <stdbool.h>

/* Between these, SIGSEGV and SIGBUS are caught. Outside `guard_run` they do as they did before. */
void guard_install(void);
void guard_remove(void);

/* False if `work` faulted and was abandoned, so it must hold no lock. */
bool guard_run(void (*work)(void *argument), void *argument);
