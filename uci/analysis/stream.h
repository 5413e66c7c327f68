/* Runs an input through a workforce, and writes the answers as they come. */
#pragma once

#include "uci/analysis/output.h"
#include "uci/analysis/workforce.h"

ExitStatus stream_analysis(Input *input, const Workforce *workforce, Output *output);
