#include "engine/board/game.h"

#include "engine/board/movegen.h"

#include <string.h>

void game_start(Game *game, const Position *position) {
    game->position = *position;
    game->known = 0;
}

void game_play(Game *game, Move move) {
    int kept = min_int(game->known, FIFTY_MOVE_PLIES - 1);
    memmove(game->earlier + 1, game->earlier, (size_t)kept * sizeof(Key));
    game->earlier[0] = game->position.key;
    position_play(&game->position, move, &game->position);
    game->known = min_int(kept + 1, game->position.fifty);
}

int game_occurrences(const Game *game, Key key) {
    int count = game->position.key == key;
    for (int i = 0; i < game->known; i++) count += game->earlier[i] == key;
    return count;
}

Outcome game_outcome(const Game *game) {
    const Position *position = &game->position;
    MoveList list;
    legal_moves(position, &list);
    if (!list.count) return position->checkers ? OUTCOME_CHECKMATE : OUTCOME_STALEMATE;
    if (position_has_insufficient_material(position)) return OUTCOME_INSUFFICIENT_MATERIAL;
    if (position->fifty >= FIFTY_MOVE_PLIES) return OUTCOME_FIFTY_MOVES;
    return game_occurrences(game, position->key) >= 3 ? OUTCOME_REPETITION : OUTCOME_OPEN;
}
