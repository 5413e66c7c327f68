/* `rookery sample`: training data from inside the search's own trees, scored by a teacher. */
#include "engine/training/exploration.h"
#include "engine/training/writer.h"
#include "uci/commands.h"
#include "uci/games/setup.h"
#include "uci/support/messages.h"

#include <stdlib.h>
#include <string.h>

/* The network soon learns similar games by heart, so many short searches serve better than a few
 * deep ones. */
enum { DEFAULT_NODES = 100 };

typedef struct Sampling {
    GamesSetup setup;
    Player player;
    Philox random;
    Starts starts;
    int64_t started;
    SampleWriter writer;
} Sampling;

static bool next_game(void *context, Pairing *pairing) {
    Sampling *sampling = context;
    if (sampling->started++ == sampling->setup.games) return false;
    Position start = starts_draw(&sampling->starts, &sampling->random);
    game_start(&pairing->opening, &start);
    pairing->players[WHITE] = pairing->players[BLACK] = sampling->player;
    return true;
}

static Verdict searched(void *context, const Searched *search, Move *move, Error *error) {
    Sampling *sampling = context;
    int kept = 0;
    if (!writer_add(&sampling->writer, search->samples, &kept, error)) return ARENA_FAILED;
    sampling->setup.positions += (uint64_t)kept;
    sampling->setup.moves++;
    sampling->setup.nodes += search->result->nodes;
    starts_offer(&sampling->starts, &search->game->position, search->result->score);
    *move = explore(search, *move, &sampling->random);
    return ARENA_GO_ON;
}

static Verdict game_over(void *context, const FinishedGame *game, Error *error) {
    (void)game, (void)error;
    ((Sampling *)context)->setup.finished_games++;
    return ARENA_GO_ON;
}

static bool tick(void *context) {
    return games_tick(&((Sampling *)context)->setup);
}

static bool write_rest(void *context, Error *error) {
    return writer_finish(&((Sampling *)context)->writer, error);
}

static ExitStatus sample_into(Sampling *sampling, const char *teacher_path, const char *syzygy,
                              const char *output) {
    Error error;
    Teacher *teacher = teacher_load(teacher_path, &error);
    if (teacher && syzygy)
        sampling->writer.tablebases = tablebases_open(syzygy, (Notices){NULL, complain_of}, &error);
    ExitStatus status = STATUS_REJECTED;
    if (teacher && (sampling->writer.tablebases || !syzygy)) {
        sampling->setup.batch.teacher = teacher;
        sampling->random = philox_start((uint64_t)sampling->setup.seed, 0);
        ArenaCallbacks callbacks = {sampling, next_game, game_over, tick, searched, write_rest};
        status = record_games(&sampling->setup, &callbacks,
                              strcmp(output, "-") == 0 ? NULL : output, &sampling->writer.file);
    } else {
        complain("%s%s", teacher ? "cannot use the tablebases: " : "", error.text);
    }
    tablebases_close(sampling->writer.tablebases);
    free(teacher);
    return status;
}

ExitStatus command_sample(int argc, char **argv) {
    static Sampling sampling; /* too large for the stack */
    sampling.setup = games_setup_default(MAX_GAMES, DEFAULT_NODES, SHARED_TABLES);
    const char *output = NULL, *teacher = NULL, *syzygy = NULL, *player = "default";
    CommandLine line = {
        .name = "sample",
        .about = "Plays quick games of all kinds, and records quiet positions from inside\n"
                 "their searches, each with the score of a teacher network."};
    flag_text(&line, "teacher", "FILE", "the large network of Stockfish 17.1", &teacher);
    flag_text(&line, "output", "FILE", "a new file for the positions, or - for standard output",
              &output);
    flag_text(&line, "syzygy", "PATH", "tablebases, whose results overrule the teacher", &syzygy);
    flag_text(&line, "player", "SETTINGS", "such as network=new.nnue,futility_margin=80", &player);
    flags_games(&line, &sampling.setup);
    parse_command_line(&line, argc, argv);
    if (!teacher || !output) usage_error(&line, "--teacher and --output are needed");

    ExitStatus status = STATUS_REJECTED;
    if (read_player(&line, &sampling.setup, player, &sampling.player)) {
        /* The games share their histories, and one game's corrections mean nothing in another. */
        sampling.player.params.correction_weight = 0;
        status = sample_into(&sampling, teacher, syzygy, output);
    }
    games_setup_release(&sampling.setup);
    return status;
}
