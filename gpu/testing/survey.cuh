/* Lists a position's moves as the search's picker finds them. Include the lanes first. */
#pragma once

#include "gpu/testing/testing.h"
#include "gpu/warp_search.cuh"

WORKER SurveyedMove survey_move(Search *s) {
    Board *board = &s->board;
    SurveyedMove found = {};
    found.move = board->frame.move;
    for (int i = 0; i < SURVEY_THRESHOLDS; i++)
        found.exchanges |= (uint32_t)exchange_at_least(board, found.move, survey_threshold(i)) << i;
    step_descend(s, board_frame(board));
    found.key = board_key(board);
    found.eval = board_evaluate(board);
    found.lacks_material = board_lacks_material(board);
    board_pop(board);
    return found;
}

WORKER void survey_job(Search *s, const Job *job, Survey *survey) {
    board_start_job(&s->board, job);
    Key key = board_key(&s->board);
    int eval = board_evaluate(&s->board), count = 0;
    for (; pick_move(s, board_frame(&s->board)); count++) {
        count_move(s, board_frame(&s->board));
        SurveyedMove found = survey_move(s);
        if (team_leads()) survey->moves[count] = found;
    }
    if (!team_leads()) return;
    survey->key = key;
    survey->eval = eval;
    survey->count = count;
}
