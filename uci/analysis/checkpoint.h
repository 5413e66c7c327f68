/* How far an output file has come, and from what: all that --resume needs. */
#pragma once

#include "uci/analysis/solution.h"

#include <jansson.h>

typedef struct Checkpoint {
    int64_t rows, rejected;
    SuiteScore score;
    int64_t input_checksum;                /* of the text up to the last of those rows */
    int64_t output_bytes, output_checksum; /* that hold them */
    int64_t final_bytes;                   /* of the output once the run is finished, or zero */
    int64_t file_bytes, file_checksum;     /* of the whole input; zero for a pipe */
    json_t *settings;                      /* what else decides the results, by its flag */
} Checkpoint;

/* The caller releases the settings, which are NULL if the file is empty. */
bool checkpoint_read(int descriptor, Checkpoint *checkpoint, Error *error);

/* On failure `errno` says why. */
bool checkpoint_write(int descriptor, const Checkpoint *checkpoint);

/* Could a run with these settings and this input file have stored that? */
bool checkpoint_matches(const Checkpoint *ours, const Checkpoint *stored, Error *error);

/* Adds some bytes of a file to a CRC-32. False if it is too short or cannot be read. */
bool add_to_checksum(int descriptor, int64_t from, int64_t to, int64_t *checksum);
