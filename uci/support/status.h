/* How the program ends. */
#pragma once

typedef enum ExitStatus {
    STATUS_DONE = 0,
    STATUS_REJECTED = 1, /* some input was rejected, or a check failed */
    STATUS_USAGE = 2,
    STATUS_NO_DEVICE = 3,     /* the device that was asked for is not usable */
    STATUS_INTERRUPTED = 130, /* as a shell reports Ctrl-C */
} ExitStatus;
