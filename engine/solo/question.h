/* A position for one searcher to deepen on its own, with tables that are its own too. Its answer
 * therefore depends on nothing else that is going on. */
#pragma once

#include "engine/search/job.h"
#include "engine/search/params.h"

typedef struct Question {
    Job job; /* of which the frame says only whether the side to move is in check */
    SearchParams params;
    uint32_t seat;    /* whose tables to use */
    uint32_t network; /* an index into the farm's */
    uint32_t age;     /* of the table; at zero, the seat forgets everything first */
    int nodes;        /* about how many to search */
} Question;

typedef struct Answer {
    uint32_t nodes;
    int16_t score;
    uint16_t move; /* short form */
    uint32_t depth;
} Answer;
