/* `rookery duel`: fixed-node matches between networks or sets of parameters. */
#include "engine/games/elo.h"
#include "engine/games/pairs.h"
#include "engine/search/params.h"
#include "uci/commands.h"
#include "uci/games/setup.h"
#include "uci/support/messages.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>

enum { MAX_CHALLENGERS = 64 };
enum { DEFAULT_GAMES = 10000, DEFAULT_NODES = 20000, SEATS_PER_PLACE = 2 };

typedef struct Challenger {
    const char *name;
    Player player;
    Tally tally;
} Challenger;

typedef struct Duel {
    GamesSetup setup;
    Player base;
    Challenger challengers[MAX_CHALLENGERS]; /* they take turns, on the same openings */
    int challenger_count;
    Pairs pairs;
    bool together; /* every pair of games tests every challenger's changes */
    bool has_sprt;
    double sprt_low, sprt_high;
} Duel;

/* Bit i says which player of the pair has challenger i's changes. */
static uint64_t deal_changes(const Duel *duel, int64_t pair) {
    Philox random = philox_start(~(uint64_t)duel->setup.seed, (uint64_t)pair);
    uint64_t deal = 0;
    for (int i = 0; i < duel->challenger_count; i++)
        deal |= (uint64_t)philox_below(&random, 2) << i;
    return deal;
}

/* False if `player` already differs from the base in something that the challenger changes. */
static bool take_changes(Player *player, Player base, Player challenger) {
    bool clash = challenger.network != base.network && player->network != base.network;
    if (challenger.network != base.network) player->network = challenger.network;
    for (const ParamSpec *spec = PARAM_SPECS; spec < PARAM_SPECS + PARAM_COUNT; spec++) {
        int usual = *param_value(&base.params, spec), *own = param_value(&player->params, spec);
        int changed = *param_value(&challenger.params, spec);
        if (changed == usual) continue;
        clash |= *own != usual;
        *own = changed;
    }
    return !clash;
}

static int pairs_per_opening(const Duel *duel) {
    return duel->together ? 1 : duel->challenger_count;
}

static bool next_game(void *context, Pairing *pairing) {
    Duel *duel = context;
    int64_t pair = 0;
    if (!pairs_upcoming(&duel->pairs, &pair)) return false;
    pairing->opening =
        opening_at(&duel->setup.openings, (uint64_t)(pair / pairs_per_opening(duel)));
    Player players[2] = {duel->base, duel->base};
    if (duel->together) {
        uint64_t deal = deal_changes(duel, pair);
        for (int i = 0; i < duel->challenger_count; i++)
            take_changes(&players[deal >> i & 1], duel->base, duel->challengers[i].player);
    } else {
        players[1] = duel->challengers[pair % duel->challenger_count].player;
    }
    pairs_start_game(&duel->pairs, &players[0], &players[1], pairing);
    return true;
}

static double llr(const Duel *duel, const Challenger *challenger) {
    return tally_llr(&challenger->tally, duel->sprt_low, duel->sprt_high);
}

static bool is_decided(const Duel *duel, const Challenger *challenger) {
    return duel->has_sprt && fabs(llr(duel, challenger)) >= SPRT_BOUND;
}

static void credit(const Duel *duel, Challenger *challenger, GameResult first, GameResult second) {
    if (is_decided(duel, challenger)) return;
    challenger->tally.games[first]++;
    challenger->tally.games[second]++;
    challenger->tally.pairs[first + second]++;
}

static void count_pair(Duel *duel, int64_t pair, const GameResult results[2]) {
    if (!duel->together) {
        credit(duel, &duel->challengers[pair % duel->challenger_count], results[0], results[1]);
        return;
    }
    uint64_t deal = deal_changes(duel, pair);
    for (int i = 0; i < duel->challenger_count; i++) {
        if (deal >> i & 1)
            credit(duel, &duel->challengers[i], results[0], results[1]);
        else
            credit(duel, &duel->challengers[i], RESULT_WIN - results[0], RESULT_WIN - results[1]);
    }
}

/* In a duel that was cut short, thousands of finished pairs may lie behind one long game. */
static void count_stragglers(Duel *duel) {
    GameResult results[2];
    for (int64_t pair = duel->pairs.given_out; pair < duel->pairs.started_games / 2; pair++)
        if (pairs_results(&duel->pairs, pair, results)) count_pair(duel, pair, results);
}

static Verdict game_over(void *context, const FinishedGame *game, Error *error) {
    (void)error;
    Duel *duel = context;
    count_game(&duel->setup, game);
    pairs_note(&duel->pairs, game);
    GameResult results[2];
    for (int64_t pair; pairs_take(&duel->pairs, &pair, results);) count_pair(duel, pair, results);
    for (int i = 0; i < duel->challenger_count; i++)
        if (!is_decided(duel, &duel->challengers[i])) return ARENA_GO_ON;
    return ARENA_STOP;
}

static bool tick(void *context) {
    return games_tick(&((Duel *)context)->setup);
}

static const char *sprt_verdict(const Duel *duel, const Challenger *challenger) {
    if (!is_decided(duel, challenger)) return "undecided";
    return llr(duel, challenger) > 0 ? "passed" : "failed";
}

static void print_text(const Duel *duel, const Challenger *challenger) {
    const uint64_t *games = challenger->tally.games;
    Elo elo = tally_elo(&challenger->tally);
    printf("%s: %+.1f +/- %.1f Elo in %" PRIu64 " games (+%" PRIu64 " =%" PRIu64 " -%" PRIu64 ")",
           challenger->name, elo.difference, elo.margin, 2 * tally_pairs(&challenger->tally),
           games[RESULT_WIN], games[RESULT_DRAW], games[RESULT_LOSS]);
    if (duel->has_sprt)
        printf(", LLR %.2f, %s", llr(duel, challenger), sprt_verdict(duel, challenger));
    putchar('\n');
}

static void print_json(const Duel *duel, const Challenger *challenger) {
    const uint64_t *games = challenger->tally.games;
    Elo elo = tally_elo(&challenger->tally);
    json_t *row = json_pack(
        "{s:o?, s:f, s:f, s:I, s:I, s:I}", "player", json_string(challenger->name), "elo",
        elo.difference, "margin", elo.margin, "wins", (json_int_t)games[RESULT_WIN], "draws",
        (json_int_t)games[RESULT_DRAW], "losses", (json_int_t)games[RESULT_LOSS]);
    if (duel->has_sprt) {
        json_object_set_new(row, "llr", json_real(llr(duel, challenger)));
        json_object_set_new(row, "sprt", json_string(sprt_verdict(duel, challenger)));
    }
    json_dumpf(row, stdout, JSON_COMPACT | JSON_REAL_PRECISION(5));
    putchar('\n');
    json_decref(row);
}

static void read_sprt(const CommandLine *line, const char *text, Duel *duel) {
    char *end = NULL;
    duel->has_sprt = true;
    duel->sprt_low = strtod(text, &end);
    bool valid = end != text && *end == ',' && end[1];
    if (valid) duel->sprt_high = strtod(end + 1, &end);
    if (!valid || *end || !(duel->sprt_low < duel->sprt_high) ||
        !isfinite(duel->sprt_high - duel->sprt_low))
        usage_error(line, "--sprt takes two Elo bounds, the lower first, such as 0,5");
}

static bool read_players(const CommandLine *line, Operands operands, Duel *duel) {
    if (operands.count < 2) usage_error(line, "a base and a challenger are needed");
    duel->challenger_count = operands.count - 1;
    if (duel->challenger_count > MAX_CHALLENGERS)
        usage_error(line, "more than %d challengers", MAX_CHALLENGERS);
    bool read = read_player(line, &duel->setup, operands.texts[0], &duel->base);
    Player with_all = duel->base;
    for (int i = 0; read && i < duel->challenger_count; i++) {
        Challenger *challenger = &duel->challengers[i];
        challenger->name = operands.texts[i + 1];
        read = read_player(line, &duel->setup, challenger->name, &challenger->player);
        if (read && duel->together && !take_changes(&with_all, duel->base, challenger->player))
            usage_error(line, "with --together, '%s' changes what an earlier challenger does",
                        challenger->name);
    }
    return read;
}

static ExitStatus fight(Duel *duel, Format format) {
    Farm *farm = NULL;
    if (!pairs_begin(&duel->pairs, (duel->setup.games + 1) / 2 * pairs_per_opening(duel))) {
        complain("there is no memory for so many games");
        return STATUS_REJECTED;
    }
    duel->setup.farm.most_questions = 2 * duel->pairs.count;
    ExitStatus status = open_farm(&duel->setup, &farm);
    if (status != STATUS_DONE) return status;
    status = play_games(
        &duel->setup, farm,
        &(ArenaHost){
            .context = duel, .next_game = next_game, .game_over = game_over, .tick = tick});
    count_stragglers(duel);
    for (int i = 0; i < duel->challenger_count; i++)
        (format == FORMAT_JSONL ? print_json : print_text)(duel, &duel->challengers[i]);
    return status;
}

ExitStatus command_duel(int argc, char **argv) {
    Duel duel = {.setup = games_setup_default(DEFAULT_GAMES, DEFAULT_NODES, SEATS_PER_PLACE)};
    const char *sprt = NULL;
    Format format = FORMAT_TEXT;
    CommandLine line = {
        .name = "duel",
        .synopsis = "BASE CHALLENGER...",
        .about =
            "Plays --games games between each challenger and the base, in pairs from random\n"
            "openings. A player is 'default', or settings such as\n"
            "network=new.nnue,futility_margin=80. 'rookery tune --list' names the parameters."};
    flag_text(&line, "sprt", "LOW,HIGH", "stop once it is clear which Elo is the nearer", &sprt);
    flag_switch(&line, "together", "test every challenger's changes in every game", &duel.together);
    flag_format(&line, &format);
    flags_games(&line, &duel.setup);
    Operands operands = parse_command_line(&line, argc, argv);
    if (sprt) read_sprt(&line, sprt, &duel);

    ExitStatus status =
        read_players(&line, operands, &duel) ? fight(&duel, format) : STATUS_REJECTED;
    pairs_end(&duel.pairs);
    games_setup_release(&duel.setup);
    return status;
}
