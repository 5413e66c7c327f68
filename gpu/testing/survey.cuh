/* Lists a position's moves as the search's picker finds them. */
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

/* Plays the first or second move of the picker. False if there is none. */
WORKER bool survey_descend(Search *s, Move *move) {
    Frame *f = board_frame(&s->board);
    frame_open(f, -SCORE_INFINITE, SCORE_INFINITE, 1, 0, f->in_check);
    for (int picks = 1 + (int)(board_key(&s->board) & 1); picks; picks--)
        if (!pick_move(s, f)) return false;
    *move = f->move;
    step_descend(s, f);
    return true;
}

WORKER void survey_line(Search *s, const Job *job, Survey *survey) {
    Board *board = &s->board;
    board_start_job(board, job);
    int length = 0;
    for (Move move = MOVE_NONE; length < SURVEY_PLIES && survey_descend(s, &move); length++) {
        if (team_leads()) survey->line[length] = move;
        if (board_key(board) >> 1 & 3) board_evaluate(board);
    }
    if (team_leads()) survey->length = length;
    while (length--) {
        board_pop(board);
        int eval = board_evaluate(board);
        if (team_leads()) survey->line_evals[length] = eval;
    }
}

WORKER void survey_ending(const Board *board, Survey *survey) {
    bool holds_corner = king_holds_corner(board);
    int ahead = ending_score(board, SURVEY_LEAD), behind = ending_score(board, -SURVEY_LEAD);
    if (!team_leads()) return;
    survey->holds_corner = holds_corner;
    survey->ending_scores[0] = ahead;
    survey->ending_scores[1] = behind;
}

WORKER void survey_attacks(Board *board, Survey *survey) {
    Bitboard white = moves_attacks(board, WHITE), black = moves_attacks(board, BLACK);
    bool faces_threat = moves_face_threat(board);
    if (!team_leads()) return;
    survey->attacks[WHITE] = white;
    survey->attacks[BLACK] = black;
    survey->faces_threat = faces_threat;
}

WORKER void survey_job(Search *s, const Job *job, Survey *survey) {
    survey_line(s, job, survey);
    board_start_job(&s->board, job);
    Key key = board_key(&s->board);
    board_record(&s->board, &survey->record);
    survey_attacks(&s->board, survey);
    if (is_small_ending(&s->board)) survey_ending(&s->board, survey);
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
