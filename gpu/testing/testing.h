/* Ways for tests to reach the warp's code: on the GPU, or on the host under an emulator. */
#pragma once

#include "engine/batch/batch.h"
#include "engine/board/record.h"
#include "engine/hybrid/backend.h"

C_LINKAGE_BEGIN

enum { SURVEY_THRESHOLDS = 5, SURVEY_LEAD = 1000, SURVEY_PLIES = 12 };

SHARED int survey_threshold(int index) {
    return (index - SURVEY_THRESHOLDS / 2) * 200;
}

typedef struct SurveyedMove {
    Move move;          /* with its check flag */
    uint32_t exchanges; /* bit i: it gains survey_threshold(i) */
    Key key;            /* this and the rest: after the move */
    int eval;
    bool lacks_material;
} SurveyedMove;

/* All that a warp makes of a job's position. Its moves are pruned as the job's frame allows. */
typedef struct Survey {
    Record record;
    bool holds_corner;    /* this and the next: in a small ending */
    int ending_scores[2]; /* by the rules, for a score of SURVEY_LEAD and of minus that */
    Bitboard attacks[2];  /* by colour */
    bool faces_threat;
    Key key;
    int eval;
    int count;
    SurveyedMove moves[MAX_MOVES];
    /* A line from there. Its positions are evaluated on the way back, and some on the way out. */
    int length;
    Move line[SURVEY_PLIES];
    int line_evals[SURVEY_PLIES]; /* before each move */
} Survey;

typedef bool SurveyJobs(const Network *network, const Job *jobs, int count, Survey *surveys,
                        Error *error);

SurveyJobs emulator_survey;
SurveyJobs gpu_survey;

/* Runs a kernel that traps at once, after which CUDA fails for the rest of the process. False if it
 * did not come to that. */
bool gpu_cause_sticky_error(Error *error);

/* A device of emulated warps, which work inside `poll` in an order drawn from a fixed seed. */
BackendOpen emulator_open;

/* From now on, a launch for jobs or batches ends when a warp has looked at the clock so often. */
void emulator_set_slice(uint32_t looks);

/* A few emulated warps, which have only the first batch and take no samples. */
BatchOpen emulator_batch_open;

C_LINKAGE_END
