/* How one searcher carries a study out. All of it stays outside the search's own loop, which a
 * warp can barely hold in its instruction cache. */
#pragma once

#include "engine/search/board.h"
#include "engine/search/moves.h"
#include "engine/search/team.h"
#include "engine/solo/solo.h"
#include "engine/solo/study.h"

/* Where a study stands. */
typedef struct Standing {
    int line, line_count;
    int nodes_left; /* for this line and those after it */
    Answer answer;  /* of this line so far */
    Window window;
    int depth;
    int allowed; /* the nodes that the search under way began with */
} Standing;

/* What a study needs only between searches. A warp's is in shared memory, since its search wants
 * every register. */
typedef struct Notebook {
    Standing standing;
    uint32_t taken[MAX_STUDY_LINES]; /* the first moves of the lines found so far */
} Notebook;

typedef struct Student {
    Search *search;
    Notebook *notebook;
    const Study *study;
    StudiedLine *lines;
    StudyLimits limits;
    const uint64_t *cancelled; /* by the host, which then ignores the lines */
    bool several_lines;        /* a constant, so that a kernel holds only one form of the search */
} Student;

WORKER bool is_taken(const Notebook *notebook, Move move) {
    uint32_t same = 0;
    FOR_TEAM (i, notebook->standing.line) same |= notebook->taken[i] == move_short(move);
    return team_or(same) != 0;
}

/* `search_alone`, without the taken moves. The search knows nothing of them: while it stands at the
 * root it is allowed no nodes, so it pauses on entering each child, and may be sent back. */
WORKER bool search_untaken_moves(Search *s, const Notebook *notebook) {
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
            if (is_taken(notebook, board_frame(&s->board)->move)) continue;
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

WORKER bool is_cancelled(const uint64_t *cancelled) {
    return team_or((uint32_t)mail_load(cancelled)) != 0;
}

/* To be read back afterwards, which frees a warp's registers for what lies between. */
WORKER void note_standing(Notebook *notebook, const Standing *standing) {
    team_sync();
    if (team_leads()) notebook->standing = *standing;
    team_sync();
}

/* False if the nodes ran out. Leaves the root on top. */
WORKER bool search_root(const Student *student, Standing *standing) {
    Search *s = student->search;
    open_root(&s->board, &student->study->job, standing->window, standing->depth,
              standing->answer.move);
    s->until_pause = standing->allowed;
    note_standing(student->notebook, standing);
    bool finished =
        student->several_lines ? search_untaken_moves(s, student->notebook) : search_alone(s);
    *standing = student->notebook->standing;
    while (board_height(&s->board) > FIRST_HEIGHT) board_pop(&s->board);
    return finished;
}

/* True when there is a new answer. A move that beats the last depth's in an unfinished search is
 * one, with the score that it has reached. */
WORKER bool absorb_search(Search *s, bool finished, Standing *standing) {
    const Frame *root = board_frame(&s->board);
    Answer *answer = &standing->answer;
    int score = finished ? s->score : root->best;
    bool settled = finished && window_holds(&standing->window, score);
    answer->nodes += (uint32_t)(standing->allowed - s->until_pause);
    bool news = settled || (root->raised_alpha && root->best_move != answer->move);
    if (news) {
        answer->move = (uint16_t)root->best_move;
        answer->score = (int16_t)score;
        answer->depth = (uint32_t)standing->depth;
    }
    if (settled)
        standing->window = window_around(s->params, score, ++standing->depth);
    else
        window_widen(&standing->window, score);
    return news;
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

/* At once, before the next search writes over the table's entries for the line. */
WORKER void record_line(const Student *student, Standing *standing) {
    StudiedLine *line = &student->lines[standing->line];
    Frame *root = board_frame(&student->search->board);
    frame_open(root, -SCORE_INFINITE, SCORE_INFINITE, 1, 0, root->in_check);
    note_standing(student->notebook, standing);
    int length = trace_line(student->search, standing->answer.move, line->moves);
    *standing = student->notebook->standing;
    if (team_leads()) {
        line->score = standing->answer.score;
        line->depth = (uint16_t)standing->answer.depth;
        line->length = (uint16_t)length;
    }
}

/* Finds the best move that is not taken, with an equal share of the nodes that are left. Unlike
 * `answer_question`, it spends exactly that share, and so must use what an unfinished search knows.
 */
WORKER void deepen_line(const Student *student, Standing *standing) {
    const Answer nothing = {0, SCORE_DRAW, MOVE_NONE, 0};
    standing->answer = nothing;
    standing->window = window_around(student->search->params, SCORE_DRAW, 1);
    for (standing->depth = 1; standing->depth <= student->limits.depth;) {
        int share = standing->nodes_left / (standing->line_count - standing->line);
        standing->allowed = standing->depth == 1 ? INT32_MAX : share - (int)standing->answer.nodes;
        if (standing->allowed <= 0 || is_cancelled(student->cancelled)) break;
        bool finished = search_root(student, standing);
        if (absorb_search(student->search, finished, standing)) record_line(student, standing);
    }
}

/* The student's search is already set up, with clear tables. */
WORKER void study_position(const Student *student) {
    int count = (int)team_follow((uint32_t)student->study->lines);
    Standing standing = {0, count, student->limits.nodes, {0, 0, 0, 0}, {0, 0, 0}, 0, 0};
    for (; standing.line < standing.line_count; standing.line++) {
        deepen_line(student, &standing);
        standing.nodes_left -= (int)standing.answer.nodes;
        if (team_leads()) {
            student->notebook->taken[standing.line] = standing.answer.move;
            student->lines[standing.line].nodes = standing.answer.nodes;
        }
        team_sync();
    }
}
