/* `rookery selfplay`: training data from the engine's own games. */
#include "uci/commands.h"
#include "uci/games/setup.h"

enum { DEFAULT_NODES = 5000, TABLE_SETS_PER_GAME = 1 };

typedef struct Selfplay {
    GamesSetup setup;
    Player player;
    FILE *file;
    int64_t started;
} Selfplay;

static bool next_game(void *context, Pairing *pairing) {
    Selfplay *selfplay = context;
    if (selfplay->started == selfplay->setup.games) return false;
    pairing->opening = opening_at(&selfplay->setup.openings, (uint64_t)selfplay->started++);
    pairing->players[WHITE] = pairing->players[BLACK] = selfplay->player;
    return true;
}

static Verdict game_over(void *context, const FinishedGame *game, Error *error) {
    Selfplay *selfplay = context;
    if (!records_append(selfplay->file, game->records, game->record_count, error))
        return ARENA_FAILED;
    count_game(&selfplay->setup, game);
    return ARENA_GO_ON;
}

static bool tick(void *context) {
    return games_tick(&((Selfplay *)context)->setup);
}

ExitStatus command_selfplay(int argc, char **argv) {
    Selfplay selfplay = {.setup =
                             games_setup_default(MAX_GAMES, DEFAULT_NODES, TABLE_SETS_PER_GAME)};
    const char *output = NULL, *player = "default";
    CommandLine line = {.name = "selfplay",
                        .about =
                            "Plays games from random openings, and records every position with\n"
                            "its score and the game's result. Ctrl-C keeps the finished games."};
    flag_text(&line, "output", "FILE", "a new file for the positions", &output);
    flag_text(&line, "player", "SETTINGS", "such as network=new.nnue,futility_margin=80", &player);
    flags_games(&line, &selfplay.setup);
    parse_command_line(&line, argc, argv);
    if (!output) usage_error(&line, "--output is needed");

    ArenaCallbacks callbacks = {
        .context = &selfplay, .next_game = next_game, .game_over = game_over, .tick = tick};
    ExitStatus status = read_player(&line, &selfplay.setup, player, &selfplay.player)
                            ? record_games(&selfplay.setup, &callbacks, output, &selfplay.file)
                            : STATUS_REJECTED;
    games_setup_release(&selfplay.setup);
    return status;
}
