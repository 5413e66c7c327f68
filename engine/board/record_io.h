/* Training data: making records, and their files. See docs/contributing/training.md. */
#pragma once

#include "engine/board/position.h"
#include "engine/board/record.h"
#include "engine/support/error.h"

#include <stdio.h>

typedef enum GameResult { RESULT_LOSS, RESULT_DRAW, RESULT_WIN } GameResult;

/* The result is added when the game is over. */
Record make_record(const Position *position, int score, Move move);
void record_set_result(Record *record, GameResult white_result);

/* With no castling rights or en-passant square, which a record does not hold. */
Position record_position(const Record *record);

/* Refuses to overwrite a file. Without a path, writes to standard output. NULL on failure. */
FILE *records_create(const char *path, Error *error);

/* Hands a whole game to the system, so that the file is readable whenever the program ends. */
bool records_append(FILE *file, const Record *records, int count, Error *error);
