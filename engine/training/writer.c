#include "engine/training/writer.h"

#include "engine/board/record_io.h"
#include "engine/eval/score.h"

enum {
    /* The teacher's unit is about two thirds of the one that the search's margins are in. */
    TEACHER_NUMERATOR = 2,
    TEACHER_DENOMINATOR = 3,
    /* The teacher was never meant for a lead of a queen or more, so material takes a share. */
    LOPSIDED_PAWNS = 8,
    SHARE_UNIT = 12,
    MOST_MATERIAL_SHARE = 8,
    LOPSIDED_PAWN_SCORE = 170,
    /* The teacher rates a pawn that will queen above the queen, so it has little say in a win. */
    WIN_SCORE = 1000,
    WIN_PAWN_SCORE = 80,
    WIN_TEACHER_DIVISOR = 4,
};

/* In pawns, for the side to move. */
static int material_lead(const Record *sample, int pieces) {
    int lead = 0;
    for (int i = 0; i < pieces; i++) {
        int piece = record_nth_piece(sample, i), worth = pawns_worth(piece_type(piece));
        lead += piece_colour(piece) == record_side(sample) ? worth : -worth;
    }
    return lead;
}

static int with_material(int score, int lead) {
    int share = clamp_int(abs_int(lead) - LOPSIDED_PAWNS, 0, MOST_MATERIAL_SHARE);
    return score + (lead * LOPSIDED_PAWN_SCORE - score) * share / SHARE_UNIT;
}

static int win_label(int score, int lead) {
    return WIN_SCORE + max_int(lead, 0) * WIN_PAWN_SCORE + max_int(score, 0) / WIN_TEACHER_DIVISOR;
}

static bool probe(Tablebases *tablebases, const Record *sample, Wdl *wdl) {
    Position position = record_position(sample);
    return tablebases_wdl(tablebases, &position, wdl);
}

int label_of(const Record *sample, Tablebases *tablebases) {
    int pieces = count_bits(sample->occupied), lead = material_lead(sample, pieces);
    int score = with_material(sample->score * TEACHER_NUMERATOR / TEACHER_DENOMINATOR, lead);
    Wdl wdl;
    if (!tablebases || pieces > MAX_TABLE_PIECES || !probe(tablebases, sample, &wdl))
        return clamp_int(score, -SCORE_MAX_EVAL, SCORE_MAX_EVAL);
    if (wdl == WDL_WIN) return win_label(score, lead);
    return wdl == WDL_LOSS ? -win_label(-score, -lead) : SCORE_DRAW;
}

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
