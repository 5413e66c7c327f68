#include "engine/training/writer.h"

#include "engine/training/label.h"

static void write_batch(void *argument) {
    SampleWriter *writer = argument;
    SampleBatch *batch = &writer->batches[!writer->filling];
    for (Record *record = batch->records; record < batch->records + batch->count; record++) {
        record->score = (int16_t)label_of(record, writer->tablebases);
        record_set_result(record, RESULT_DRAW);
    }
    bool sound = !writer->tablebases || tablebases_are_sound(writer->tablebases, &writer->error);
    writer->has_failed =
        !sound || !records_append(writer->file, batch->records, batch->count, &writer->error);
    batch->count = 0;
}

static bool await_batch(SampleWriter *writer, Error *error) {
    pool_wait(&writer->pool);
    if (writer->has_failed) *error = writer->error;
    return !writer->has_failed;
}

static bool hand_over(SampleWriter *writer, Error *error) {
    if (!await_batch(writer, error)) return false;
    writer->filling = !writer->filling;
    return pool_start(&writer->pool, write_batch, writer) == 0 ||
           fail(error, "cannot start a thread to write the positions");
}

/* The plies rise within one search, so a reader takes its samples for one drawn game. */
bool writer_add(SampleWriter *writer, const Record *samples, int *kept, Error *error) {
    SampleBatch *batch = &writer->batches[writer->filling];
    int count = 0;
    for (int i = 0; i < SAMPLES_PER_SEARCH; i++) {
        Record *record = &batch->records[batch->count + count];
        *record = samples[i];
        record->ply = (uint16_t)count;
        count += samples[i].occupied != 0;
    }
    batch->count += *kept = count;
    return batch->count <= RECORDS_PER_WRITE - SAMPLES_PER_SEARCH || hand_over(writer, error);
}

bool writer_finish(SampleWriter *writer, Error *error) {
    bool written = hand_over(writer, error) && await_batch(writer, error);
    pool_release(&writer->pool);
    return written;
}
