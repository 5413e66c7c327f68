/* The search for the best of some of the root's moves, at one depth. It says what to search and
 * takes the results, so that a device can do the searching. The functions at the end do it on the
 * calling thread. The root says when to stop. */
#pragma once

#include "engine/root/root.h"
#include "engine/search/cpu/searcher.h"
#include "engine/search/deepening.h"

typedef struct RootSearch {
    MoveList moves;
    int moves_before; /* how many of the root's moves are numbered ahead of these */
    int line_index;   /* of the line that it is to find */
    Deepening deepening;
    int expected_score; /* or SCORE_NONE */
    Move move_to_beat;  /* or MOVE_NONE; its score is the window's alpha */
} RootSearch;

/* Readies it to search its `moves`, starting from the best line that the root has for them. */
void root_search_aim(RootSearch *search, const Root *root, const SearchParams *params, int depth);

/* After aiming: wants only a move that beats `line`, and expects none above `ceiling`. The search
 * goes on as though the line's move had been its first, so all of its own are scouted. */
void root_search_set_bar(RootSearch *search, const ScoredLine *line, int ceiling);

/* Has a shallower iteration found another of its moves best than the one that it tries first? */
bool root_search_is_outdated(const RootSearch *search, const Root *root);

/* Puts the root, with the window that is due, on an empty stack. */
void root_search_start_board(const RootSearch *search, const Root *root, Board *board);

/* Tells the root of a move that has beaten alpha in a search that may never finish. */
void root_search_note_progress(const RootSearch *search, Root *root, int score, const Line *line);

/* Tells the root of the move under way, which the root's frame has counted as number `tried`. */
void root_search_note_current_move(const RootSearch *search, Root *root, Move move, int tried);

/* Takes the result for the window that was due. True if the score is exact, or is no better than
 * the move to beat. Otherwise another window is due. */
bool root_search_absorb(RootSearch *search, Root *root, const SearchParams *params, int score,
                        const Line *line);

/* Carries on with the node on the searcher's stack until `search_run` has something other than a
 * pause to say. Returns PHASE_ENTER if the root's limits end the search first, or once the searcher
 * has had `most_nodes` in all, which may be NO_LIMIT. */
Phase search_within_limits(Searcher *searcher, const Root *root, int64_t most_nodes);

/* Leaves the score and the line with the searcher. False if the limits cut it short. */
bool root_search_run(RootSearch *search, Root *root, Searcher *searcher);
