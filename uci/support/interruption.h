/* Ctrl-C and SIGTERM as a request, for commands that have finished work to keep. */
#pragma once

#include <stdatomic.h>

/* Returns the flag that the first such signal sets. A second one ends the program at once. */
const atomic_bool *catch_interruptions(void);
