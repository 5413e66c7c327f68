/* The program's commands. Each takes its own name as argv[0]. */
#pragma once

#include "uci/support/process.h"

typedef ExitStatus CommandMain(int argc, char **argv);

CommandMain command_analyse;
CommandMain command_bench;
CommandMain command_devices;
CommandMain command_duel;
CommandMain command_perft;
CommandMain command_playout;
CommandMain command_sample;
CommandMain command_selfplay;
CommandMain command_tune;
CommandMain command_uci;
