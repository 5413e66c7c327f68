/* A position that one searcher analyses from clear tables, and the lines that it finds. */
#pragma once

#include "engine/search/job.h"

enum { MAX_STUDY_LINES = 8, MAX_STUDY_PLIES = 26 };

typedef struct StudyLimits {
    int nodes; /* of all lines together; only depth 1 may go past them */
    int depth;
} StudyLimits;

typedef struct Study {
    Job job;   /* of which the frame says only whether the side to move is in check */
    int lines; /* no more than there are legal moves */
} Study;

typedef struct StudiedLine {
    uint32_t nodes;
    int16_t score;
    uint16_t depth, length;
    uint16_t moves[MAX_STUDY_PLIES]; /* short forms */
} StudiedLine;
