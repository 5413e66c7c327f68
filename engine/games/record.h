/* Training data: one record for each position of a game. See docs/training.md. */
#pragma once

#include "engine/board/position.h"
#include "engine/support/error.h"

#include <stdio.h>

typedef enum GameResult { RESULT_LOSS, RESULT_DRAW, RESULT_WIN } GameResult;

typedef struct Record {
    uint64_t occupied;
    uint8_t pieces[16]; /* four bits each, in rising order of square */
    int16_t score;      /* for the side to move */
    uint16_t move;
    uint16_t ply;
    uint8_t fifty;
    uint8_t flags;
} Record;

/* The result is added when the game is over. */
Record make_record(const Position *position, int score, Move move);
void record_set_result(Record *record, GameResult white_result);

/* Refuses to overwrite a file. NULL on failure. */
FILE *records_create(const char *path, Error *error);

/* Hands a whole game to the system, so that the file is readable whenever the program ends. */
bool records_append(FILE *file, const Record *records, int count, Error *error);
