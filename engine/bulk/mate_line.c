#include "engine/bulk/mate_line.h"

#include "engine/search/cpu/host_table.h"
#include "engine/search/cpu/searcher.h"

#include <stdlib.h>

enum { NODES_PER_ATTEMPT = 20000, TABLE_MB = 1 };

static Game game_after(Game game, const Line *line, int plies) {
    for (int i = 0; i < plies; i++) game_play(&game, line->moves[i]);
    return game;
}

static bool ends_in_mate(const Game *game, const Line *line, int plies) {
    Game end = game_after(*game, line, line->length);
    return line->length == plies && game_outcome(&end) == OUTCOME_CHECKMATE;
}

/* Deepens until the score is exactly this one. NULL if the nodes run out first. */
static const Line *line_with_score(Searcher *searcher, const Game *game, int score) {
    Situation situation;
    situation_of_game(game, &situation);
    uint64_t last_node = searcher_nodes(searcher) + NODES_PER_ATTEMPT;
    for (int depth = 1; depth <= MAX_DEPTH; depth++) {
        Frame frame;
        frame_open(&frame, score - 1, score + 1, depth, 0, game->position.checkers != 0);
        board_start(&searcher->search.board, &situation, &frame);
        int left = (int)(last_node - searcher_nodes(searcher));
        if (searcher_run(searcher, PHASE_ENTER, left) != PHASE_RETURN) break;
        if (searcher->search.score == score) return &searcher_first_level(searcher)->line;
    }
    return NULL;
}

static bool continue_line(Searcher *searcher, const Game *game, int kept, ScoredLine *scored) {
    int plies = plies_to_mate(scored->score), left = plies - kept;
    Game middle = game_after(*game, &scored->line, kept);
    const Line *rest =
        line_with_score(searcher, &middle, left % 2 ? mate_in(left) : mated_in(left));
    if (!rest || rest->length != left) return false;
    Line whole = scored->line;
    whole.length = plies;
    for (int i = 0; i < left; i++) whole.moves[kept + i] = rest->moves[i] & ~(Move)MOVE_GIVES_CHECK;
    if (!ends_in_mate(game, &whole, plies)) return false;
    scored->line = whole;
    return true;
}

void complete_mate_line(const WarpsConfig *config, const Game *game, ScoredLine *scored) {
    int plies = plies_to_mate(scored->score);
    if (!score_is_mate(scored->score) || plies > MAX_PLY ||
        ends_in_mate(game, &scored->line, plies))
        return;
    Searcher *searcher = searcher_create();
    Table table = {0};
    Error ignored;
    if (searcher && table_resize(&table, TABLE_MB, &ignored)) {
        searcher_begin(searcher, config->network, &config->params, &table);
        /* The line may have gone astray before it broke off, so less and less of it is kept. */
        int kept = min_int(scored->line.length, plies - 1);
        while (kept > 0 && !continue_line(searcher, game, kept, scored)) kept /= 2;
    }
    table_release(&table);
    free(searcher);
}
