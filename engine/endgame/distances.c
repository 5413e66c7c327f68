#include "engine/endgame/distances.h"

static int sign_of(int number) {
    return (number > 0) - (number < 0);
}

/* The distance where the next move resets the counter. */
static int least_distance(int wdl) {
    return sign_of(wdl) * (abs_int(wdl) == WDL_WIN ? 1 : FIFTY_MOVE_PLIES + 1);
}

/* A table holds nothing of use for a position that a capture or pawn move wins, or that has no
 * other moves. False if a result is missing. */
static bool resets_at_once(Distances *distances, const Position *position, const MoveList *moves,
                           Wdl wdl, bool *resets) {
    bool can_wait = false, wins = false;
    for (int i = 0; i < moves->count && !wins; i++) {
        int plies = 0;
        if (!move_resets_fifty(moves->moves[i]))
            can_wait = true;
        else if (wdl > WDL_DRAW && !distance_of_move(distances, position, moves->moves[i], &plies))
            return false;
        wins = plies == least_distance(wdl);
    }
    *resets = wins || !can_wait;
    return true;
}

/* The winner takes the least distance, and the loser the greatest, which is the lowest number. */
static bool look_one_ply_ahead(Distances *distances, const Position *position,
                               const MoveList *moves, Wdl wdl, int *best) {
    *best = wdl > WDL_DRAW ? 0 : least_distance(wdl);
    for (int i = 0; i < moves->count; i++) {
        int plies = 0;
        if (move_resets_fifty(moves->moves[i])) continue;
        if (!distance_of_move(distances, position, moves->moves[i], &plies)) return false;
        if (sign_of(plies) == sign_of(wdl) && (!*best || plies < *best)) *best = plies;
    }
    return *best != 0;
}

static bool distance_of_position(Distances *distances, const Position *position,
                                 const MoveList *moves, Wdl wdl, int *plies) {
    bool resets = false;
    *plies = least_distance(wdl);
    if (!resets_at_once(distances, position, moves, wdl, &resets)) return false;
    if (resets) return true;
    int further = 0;
    DtzResult result = table_dtz(distances->table, position, wdl, &further);
    if (result == DTZ_OTHER_SIDE) return look_one_ply_ahead(distances, position, moves, wdl, plies);
    *plies += sign_of(wdl) * further;
    distances->damaged |= result == DTZ_DAMAGED;
    return result == DTZ_FOUND;
}

bool distance_of_move(Distances *distances, const Position *position, Move move, int *plies) {
    Position after;
    Wdl wdl;
    position_play(position, move, &after);
    if (!tablebases_wdl(distances->results, &after, &wdl)) return false;
    *plies = least_distance(-wdl);
    if (wdl == WDL_DRAW || move_resets_fifty(move)) return true;
    MoveList replies;
    legal_moves(&after, &replies);
    if (!replies.count) return true;
    int theirs = 0;
    if (!distance_of_position(distances, &after, &replies, wdl, &theirs)) return false;
    *plies = -theirs - sign_of(theirs);
    return true;
}
