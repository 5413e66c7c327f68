/* How one searcher carries a study out. All of it stays outside the search's own loop, which a
 * warp can barely hold in its instruction cache. Include a board first. */
#pragma once

#include "engine/core/solo.h"
#include "engine/core/study.h"

typedef struct Student {
    Search *search;
    const Job *job;
    const uint64_t *cancelled; /* by the host, which then ignores the lines */
    bool several_lines;        /* a constant, so that a kernel holds only one form of the search */
    TeamWords taken;           /* the first moves of the lines found so far */
    int taken_count;
} Student;

WORKER bool is_taken(Student *student, Move move) {
    uint32_t same = 0;
    FOR_TEAM (i, student->taken_count) same |= *team_word(&student->taken, i) == move_short(move);
    return team_or(same) != 0;
}

/* `search_alone`, without the taken moves. The search knows nothing of them: while it stands at the
 * root it is allowed no nodes, so it pauses on entering each child, and may be sent back. */
WORKER bool search_untaken_moves(Student *student) {
    Search *s = student->search;
    int withheld = s->until_pause - 1;
    s->until_pause = 1; /* for the root itself */
    s->floor = FIRST_HEIGHT;
    s->serial_depth = NEVER_SPLIT;
    for (Phase phase = PHASE_ENTER;;) {
        phase = search_run(s, phase);
        if (s->floor == FIRST_HEIGHT && phase == PHASE_RETURN) {
            s->until_pause = withheld;
            return true;
        }
        if (s->floor == FIRST_HEIGHT) {
            board_pop(&s->board);
            phase = PHASE_NEXT_MOVE;
            if (is_taken(student, board_frame(&s->board)->move)) continue;
            phase = PHASE_DESCEND;
            s->floor = FIRST_HEIGHT + 1;
            s->until_pause = withheld;
        } else if (phase == PHASE_RETURN) {
            s->floor = FIRST_HEIGHT;
            withheld = s->until_pause;
            s->until_pause = 0;
        } else {
            if (s->until_pause <= 0) return false;
            s->score = board_evaluate(&s->board); /* the stack is full */
            phase = PHASE_RETURN;
        }
    }
}

WORKER void open_root(Student *student, Window window, int depth, Move first_move) {
    Board *board = &student->search->board;
    board_start_job(board, student->job);
    Frame *f = board_frame(board);
    frame_open(f, window.alpha, window.beta, depth, 0, f->in_check);
    f->table_move = first_move;
}

WORKER bool is_cancelled(const uint64_t *cancelled) {
    return team_or((uint32_t)mail_load(cancelled)) != 0;
}

/* The best move that is not taken. One that beats the last depth's in an unfinished search counts,
 * with the score that it has reached. */
WORKER Answer deepen_line(Student *student, StudyLimits limits) {
    Search *s = student->search;
    Answer answer = {0, SCORE_DRAW, MOVE_NONE, 0};
    Window window = window_around(s->params, SCORE_DRAW, 1);
    for (int depth = 1; depth <= limits.depth;) {
        int allowed = s->until_pause = depth == 1 ? INT32_MAX : limits.nodes - (int)answer.nodes;
        if (allowed <= 0 || is_cancelled(student->cancelled)) break;
        open_root(student, window, depth, answer.move);
        bool finished = student->several_lines ? search_untaken_moves(student) : search_alone(s);
        answer.nodes += (uint32_t)(allowed - s->until_pause);
        while (board_height(&s->board) > FIRST_HEIGHT) board_pop(&s->board);
        const Frame *root = board_frame(&s->board);
        int score = finished ? s->score : root->best;
        bool settled = finished && window_holds(&window, score);
        if (settled || (root->raised_alpha && root->best_move != answer.move)) {
            answer.move = (uint16_t)root->best_move;
            answer.score = (int16_t)score;
            answer.depth = (uint32_t)depth;
        }
        if (settled)
            window = window_around(s->params, score, ++depth);
        else
            window_widen(&window, score);
    }
    return answer;
}

/* The legal move of the top node that has this short form, or MOVE_NONE. */
WORKER Move legal_move_named(Board *board, Move name) {
    moves_generate(board, true);
    Move move = moves_take(board, move_squares(name));
    if (move_promotion(move) && move_promotion(name))
        move = move_with_promotion(move, move_promotion(name));
    return move ? moves_verify(board, move) : (Move)MOVE_NONE;
}

/* Follows the table's moves from the root, which must be on top. Returns how many it wrote. */
WORKER int trace_line(Search *s, Move name, uint16_t *moves) {
    Board *board = &s->board;
    int length = 0;
    while (name && length < MAX_STUDY_PLIES && !board_is_full(board)) {
        Frame *f = board_frame(board);
        f->move = legal_move_named(board, name);
        if (!f->move) break;
        if (team_leads()) moves[length] = (uint16_t)move_short(f->move);
        length++;
        board_push(board, f->move, s->params, s->table);
        if (board_repeats(board)) break;
        name = entry_move(table_probe(s->table, board_key(board)));
    }
    return length;
}

/* `s` is already set up with clear tables. Each line gets an equal share of the nodes left. */
WORKER void study_position(Search *s, const Job *job, int line_count, bool several_lines,
                           StudyLimits limits, const uint64_t *cancelled, StudiedLine *lines) {
    Student student;
    student.search = s;
    student.job = job;
    student.cancelled = cancelled;
    student.several_lines = several_lines;
    student.taken_count = 0;
    for (int i = 0; i < line_count; i++) {
        StudyLimits share = {limits.nodes / (line_count - i), limits.depth};
        Answer answer = deepen_line(&student, share);
        limits.nodes -= (int)answer.nodes;
        team_word_set(&student.taken, student.taken_count++, answer.move);
        open_root(&student, window_around(s->params, SCORE_DRAW, 1), 1, MOVE_NONE);
        int length = trace_line(s, answer.move, lines[i].moves);
        if (team_leads()) {
            lines[i].nodes = answer.nodes;
            lines[i].score = answer.score;
            lines[i].depth = (uint16_t)answer.depth;
            lines[i].length = (uint16_t)length;
        }
        team_sync();
    }
}
