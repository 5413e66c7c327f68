/* `rookery tune`: SPSA on the search's parameters. */
#include "engine/games/pairs.h"
#include "engine/games/spsa.h"
#include "uci/commands.h"
#include "uci/games/setup.h"
#include "uci/support/messages.h"

enum { DEFAULT_GAMES = 100000, DEFAULT_NODES = 20000, SEATS_PER_PLACE = 2 };

typedef struct Tuning {
    GamesSetup setup;
    Player start;
    Spsa spsa;
    Pairs pairs;
    Player sides[2]; /* of the pair that is starting */
} Tuning;

static bool next_game(void *context, Pairing *pairing) {
    Tuning *tuning = context;
    int64_t pair = 0;
    if (!pairs_upcoming(&tuning->pairs, &pair)) return false;
    for (int i = 0; i < 2 && tuning->pairs.started_games % 2 == 0; i++)
        tuning->sides[i] =
            (Player){spsa_params(&tuning->spsa, (uint64_t)pair, 2 * i - 1), tuning->start.network};
    pairing->opening = opening_at(&tuning->setup.openings, (uint64_t)pair);
    pairs_start_game(&tuning->pairs, &tuning->sides[0], &tuning->sides[1], pairing);
    return true;
}

static Verdict game_over(void *context, const FinishedGame *game, Error *error) {
    (void)error;
    Tuning *tuning = context;
    count_game(&tuning->setup, game);
    pairs_note(&tuning->pairs, game);
    GameResult results[2];
    /* Not in order: waiting for the longest game would leave most pairs on stale values. */
    int64_t pair = (int64_t)game->label / 2;
    if (pairs_results(&tuning->pairs, pair, results))
        spsa_learn(&tuning->spsa, (uint64_t)pair, (int)(results[0] + results[1]) - 2 * RESULT_DRAW);
    return ARENA_GO_ON;
}

static bool tick(void *context) {
    return games_tick(&((Tuning *)context)->setup);
}

static void list_parameters(void) {
    SearchParams params = params_default();
    for (const ParamSpec *spec = PARAM_SPECS; spec < PARAM_SPECS + PARAM_COUNT; spec++)
        printf("%-28s %6d  from %d to %d\n", spec->name, *param_value(&params, spec), spec->low,
               spec->high);
}

static void choose_parameters(const CommandLine *line, Operands names, Spsa *spsa) {
    for (int i = 0; i < PARAM_COUNT; i++) spsa->tuned[i] = names.count == 0;
    for (int i = 0; i < names.count; i++) {
        Error error;
        const ParamSpec *spec = param_named(names.texts[i], &error);
        if (!spec) usage_error(line, "%s", error.text);
        spsa->tuned[spec - PARAM_SPECS] = true;
    }
}

/* As settings that `duel` takes. */
static void print_estimate(const Spsa *spsa) {
    SearchParams params = spsa_params(spsa, 0, 0);
    const char *separator = "";
    for (int i = 0; i < PARAM_COUNT; i++) {
        if (!spsa->tuned[i]) continue;
        printf("%s%s=%d", separator, PARAM_SPECS[i].name, *param_value(&params, &PARAM_SPECS[i]));
        separator = ",";
    }
    putchar('\n');
}

static ExitStatus tune(const CommandLine *line, Operands names, Tuning *tuning) {
    int64_t pairs = (tuning->setup.games + 1) / 2;
    tuning->spsa = spsa_start(&tuning->start.params, (uint64_t)tuning->setup.seed, pairs);
    choose_parameters(line, names, &tuning->spsa);
    if (!pairs_begin(&tuning->pairs, pairs)) {
        complain("there is no memory for so many games");
        return STATUS_REJECTED;
    }
    Farm *farm = NULL;
    ExitStatus status = open_farm(&tuning->setup, &farm);
    if (status != STATUS_DONE) return status;
    status = play_games(
        &tuning->setup, farm,
        &(ArenaHost){
            .context = tuning, .next_game = next_game, .game_over = game_over, .tick = tick});
    print_estimate(&tuning->spsa);
    return status;
}

ExitStatus command_tune(int argc, char **argv) {
    Tuning tuning = {.setup = games_setup_default(DEFAULT_GAMES, DEFAULT_NODES, SEATS_PER_PLACE)};
    const char *start = "default";
    bool list = false;
    CommandLine line = {.name = "tune",
                        .synopsis = "[PARAMETER]...",
                        .about =
                            "Tunes these search parameters, or all, by SPSA on fixed-node games.\n"
                            "Prints them as settings, to be proved with 'rookery duel'."};
    flag_text(&line, "player", "SETTINGS", "where to start, as for 'rookery duel'", &start);
    flag_switch(&line, "list", "show the parameters, their defaults and ranges", &list);
    flags_games(&line, &tuning.setup);
    Operands names = parse_command_line(&line, argc, argv);
    if (list) {
        list_parameters();
        return STATUS_DONE;
    }
    ExitStatus status = read_player(&line, &tuning.setup, start, &tuning.start)
                            ? tune(&line, names, &tuning)
                            : STATUS_REJECTED;
    pairs_end(&tuning.pairs);
    games_setup_release(&tuning.setup);
    return status;
}
