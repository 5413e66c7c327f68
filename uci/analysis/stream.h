/* Runs an input through the workers, and writes the answers as they come. */
#pragma once

#include "uci/analysis/output.h"
#include "uci/analysis/workers.h"

ExitStatus stream_analysis(Input *input, const Workers *workers, Output *output);
