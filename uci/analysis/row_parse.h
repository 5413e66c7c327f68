/* How the text of one position is read. */
#pragma once

#include "uci/analysis/row.h"

/* Reads `FEN [moves MOVE...] [OPERATION;]...`, perhaps numbered, labelled or quoted, into a row
 * that is all zero but for its id. Writes into `text`. On failure the row's message says why. */
bool row_parse(char *text, bool chess960, Row *row);
