#include "engine/root/ranking.h"

#include <stdlib.h>

enum {
    /* Distances up to this many plies count as equal. The search sees that far, and unlike the
     * tables it prefers a mate to a capture, and keeps its queen. */
    SIGHT = 15,
    CURSED_CENTIPAWNS = 1,
};

/* For want of a file of distances, each is taken to be the least that its result allows. */
static bool guess_distances(Tablebases *tablebases, const Position *position, const MoveList *moves,
                            int *distances) {
    Wdl wdl;
    if (!tablebases_wdl(tablebases, position, &wdl)) return false;
    for (int i = 0; i < moves->count; i++) {
        Position after;
        position_play(position, moves->moves[i], &after);
        if (!tablebases_wdl(tablebases, &after, &wdl)) return false;
        int plies = wdl == WDL_DRAW ? 0 : abs_int(wdl) == WDL_WIN ? 1 : FIFTY_MOVE_PLIES + 1;
        distances[i] = wdl < WDL_DRAW ? plies : -plies;
    }
    return true;
}

static bool has_repeated(const Game *game) {
    for (int i = 0; i < game->known; i++)
        if (game_occurrences(game, game->earlier[i]) > 1) return true;
    return false;
}

/* The greatest distance that is sure to beat the fifty-move rule. A table may round one down by a
 * ply, though not so as to change the result from a fresh counter. */
static int plies_in_hand(int counter) {
    return counter ? FIFTY_MOVE_PLIES - 1 - counter : FIFTY_MOVE_PLIES;
}

/* Once a draw by rule comes near, only the shortest way is sure to win. */
static int equal_distances(const Game *game, const Limits *limits) {
    int spare = plies_in_hand(game->position.fifty);
    if (limits->mate != NO_LIMIT) return spare;
    return spare < SIGHT || has_repeated(game) ? 0 : SIGHT;
}

static bool can_repeat_thrice(const Game *game) {
    MoveList moves;
    legal_moves(&game->position, &moves);
    for (int i = 0; i < moves.count; i++) {
        Position after;
        position_play(&game->position, moves.moves[i], &after);
        if (game_occurrences(game, after.key) >= 2) return true;
    }
    return false;
}

static Wdl wdl_in_game(const Game *game, Move move, int distance) {
    Game after = *game;
    game_play(&after, move);
    Outcome outcome = game_outcome(&after);
    if (outcome != OUTCOME_OPEN) return outcome == OUTCOME_CHECKMATE ? WDL_WIN : WDL_DRAW;
    if (!distance || (distance > 0 && can_repeat_thrice(&after))) return WDL_DRAW;
    int counter = move_resets_fifty(move) ? 0 : game->position.fifty;
    bool in_time = abs_int(distance) <= plies_in_hand(counter);
    if (distance > 0) return in_time ? WDL_WIN : WDL_CURSED_WIN;
    return in_time ? WDL_LOSS : WDL_BLESSED_LOSS;
}

static int compare_ranks(const void *first, const void *second) {
    const RankedMove *a = first, *b = second;
    return a->wdl != b->wdl ? b->wdl - a->wdl : b->haste - a->haste;
}

static void narrow(const Ranking *ranking, int lines, MoveList *moves) {
    moves->count = 0;
    for (const RankedMove *r = ranking->moves; r < ranking->moves + ranking->count; r++)
        if (moves->count < lines || !compare_ranks(r, ranking->moves))
            moves->moves[moves->count++] = r->move;
}

void ranking_begin(Ranking *ranking, Tablebases *tablebases, const Game *game, Limits *limits) {
    const Position *position = &game->position;
    ranking->count = 0;
    ranking->has_distances = false;
    if (!tablebases) return;
    MoveList moves = limits->root_moves;
    if (!moves.count) legal_moves(position, &moves);
    int distances[MAX_MOVES];
    ranking->has_distances = tablebases_distances(tablebases, position, &moves, distances);
    if (!ranking->has_distances && !guess_distances(tablebases, position, &moves, distances))
        return;
    int equal = equal_distances(game, limits);
    for (int i = 0; i < moves.count; i++) {
        Wdl wdl = wdl_in_game(game, moves.moves[i], distances[i]);
        int plies = max_int(abs_int(distances[i]), equal);
        int haste = wdl == WDL_DRAW ? 0 : wdl > WDL_DRAW ? -plies : plies;
        ranking->moves[ranking->count++] = (RankedMove){moves.moves[i], wdl, haste};
    }
    qsort(ranking->moves, (size_t)ranking->count, sizeof(RankedMove), compare_ranks);
    narrow(ranking, limits->multipv, &limits->root_moves);
}

static const RankedMove *ranked_move_of(const Ranking *ranking, const ScoredLine *line) {
    const RankedMove *ranked = ranking->moves;
    while (move_short(ranked->move) != move_short(line->line.moves[0])) ranked++;
    return ranked;
}

/* A mate that the search found says more than the table does. */
static void correct_score(const Position *position, Wdl wdl, ScoredLine *line) {
    int sign = (wdl > WDL_DRAW) - (wdl < WDL_DRAW);
    bool decisive = abs_int(wdl) == WDL_WIN;
    if (sign * line->score >= SCORE_MATE_BOUND) return;
    line->bound = BOUND_EXACT;
    line->score = decisive ? sign * SCORE_TABLEBASE_WIN : SCORE_DRAW;
    line->centipawns =
        decisive ? centipawns_of_score(position, line->score) : sign * CURSED_CENTIPAWNS;
    line->chances = decisive ? chances_of_score(position, line->score) : CERTAIN_DRAW;
}

static bool is_better(const Ranking *ranking, const ScoredLine *a, const ScoredLine *b) {
    if (a->score != b->score) return a->score > b->score;
    return compare_ranks(ranked_move_of(ranking, a), ranked_move_of(ranking, b)) < 0;
}

void ranking_correct(Ranking *ranking, const Position *position, Report *report) {
    if (!ranking->count) return;
    for (int i = 0; i < report->line_count; i++) {
        ScoredLine line = report->lines[i];
        correct_score(position, ranked_move_of(ranking, &line)->wdl, &line);
        int place = i;
        for (; place > 0 && is_better(ranking, &line, &ranking->shown[place - 1]); place--)
            ranking->shown[place] = ranking->shown[place - 1];
        ranking->shown[place] = line;
    }
    report->lines = ranking->shown;
}
