/* Labels samples and writes them, on a second thread: one could not keep up with a GPU. */
#pragma once

#include "engine/board/record.h"
#include "engine/board/record_io.h"
#include "engine/endgame/tablebases.h"
#include "engine/support/pool.h"

/* From the teacher's score, which `sample` has, to the one that a network should learn.
 * `tablebases` may be NULL. */
int label_of(const Record *sample, Tablebases *tablebases);

enum { RECORDS_PER_WRITE = 1 << 15 };

typedef struct SampleBatch {
    int count;
    Record records[RECORDS_PER_WRITE];
} SampleBatch;

/* Starts as all zero, but for the first two fields. */
typedef struct SampleWriter {
    FILE *file;
    Tablebases *tablebases; /* may be NULL */
    SampleBatch batches[2];
    int filling; /* the thread has the other batch */
    Pool pool;
    bool has_failed;
    Error error;
} SampleWriter;

/* Takes the samples that one search left, with the teacher's scores, and counts them in `kept`. */
bool writer_add(SampleWriter *writer, const Record *samples, int *kept, Error *error);

/* Returns when all is written, and ends the thread. */
bool writer_finish(SampleWriter *writer, Error *error);
