/* The program's commands. Each takes its own name as argv[0] and returns the exit status. */
#pragma once

typedef enum ExitStatus {
    STATUS_DONE = 0,
    STATUS_REJECTED = 1, /* some input was rejected, or a check failed */
    STATUS_USAGE = 2,
    STATUS_NO_DEVICE = 3,     /* the device that was asked for is not usable */
    STATUS_INTERRUPTED = 130, /* as a shell reports Ctrl-C */
} ExitStatus;

typedef int CommandMain(int argc, char **argv);

CommandMain command_analyse;
CommandMain command_bench;
CommandMain command_devices;
CommandMain command_perft;
CommandMain command_playout;
CommandMain command_duel;
CommandMain command_selfplay;
CommandMain command_tune;
CommandMain command_uci;
