/* The operations that follow the position in EPD. */
#pragma once

#include "uci/analysis/row.h"

/* Is it one that EPD files commonly begin with? */
bool is_opcode(const char *word, size_t length);

/* Takes the id, the counters and the goal, and passes over the others. A goal that makes no sense
 * is dropped with a warning. Writes into `text`. */
bool read_operations(char *text, Row *row);
