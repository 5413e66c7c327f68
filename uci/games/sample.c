/* `rookery sample`: training data from inside the search's own trees, scored by a teacher. */
#include "engine/teacher/exploration.h"
#include "engine/teacher/label.h"
#include "engine/teacher/starts.h"
#include "uci/commands.h"
#include "uci/games/setup.h"
#include "uci/support/messages.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_NODES = 200, RECORDS_PER_WRITE = 1 << 14 };

typedef struct Sampling {
    GamesSetup setup;
    Player player;
    Tablebases *tablebases;
    Philox random;
    Starts starts;
    int64_t started;
    FILE *file;
    int waiting;
    Record records[RECORDS_PER_WRITE];
} Sampling;

static bool next_game(void *context, Pairing *pairing) {
    Sampling *sampling = context;
    if (sampling->started++ == sampling->setup.games) return false;
    Position start = starts_draw(&sampling->starts, &sampling->random);
    game_start(&pairing->opening, &start);
    pairing->players[WHITE] = pairing->players[BLACK] = sampling->player;
    return true;
}

static bool write_waiting(Sampling *sampling, Error *error) {
    int count = sampling->waiting;
    sampling->waiting = 0;
    return records_append(sampling->file, sampling->records, count, error);
}

/* The plies rise within one search, so a reader takes its samples for one drawn game. */
static void keep_samples(Sampling *sampling, const Record *samples) {
    uint16_t kept = 0;
    for (int i = 0; i < SAMPLES_PER_SEARCH; i++) {
        if (!samples[i].occupied) continue;
        Record *record = &sampling->records[sampling->waiting++];
        *record = samples[i];
        record->score = (int16_t)label_of(&samples[i], sampling->tablebases);
        record->ply = kept++;
        record_set_result(record, RESULT_DRAW);
    }
    sampling->setup.positions += kept;
}

static Verdict searched(void *context, const Searched *search, Move *move, Error *error) {
    Sampling *sampling = context;
    keep_samples(sampling, search->samples);
    sampling->setup.moves++;
    sampling->setup.nodes += search->answer->nodes;
    starts_offer(&sampling->starts, &search->game->position, search->answer->score);
    *move = explore(search, *move, &sampling->random);
    bool full = sampling->waiting > RECORDS_PER_WRITE - SAMPLES_PER_SEARCH;
    return !full || write_waiting(sampling, error) ? ARENA_GO_ON : ARENA_FAILED;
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
    Sampling *sampling = context;
    return write_waiting(sampling, error) &&
           (!sampling->tablebases || tablebases_are_sound(sampling->tablebases, error));
}

static ExitStatus sample_into(Sampling *sampling, const char *teacher_path, const char *syzygy,
                              const char *output) {
    Error error;
    Teacher *teacher = teacher_load(teacher_path, &error);
    if (teacher && syzygy)
        sampling->tablebases = tablebases_open(syzygy, (Notices){NULL, complain_of}, &error);
    ExitStatus status = STATUS_REJECTED;
    if (teacher && (sampling->tablebases || !syzygy)) {
        sampling->setup.farm.teacher = teacher;
        sampling->random = philox_start((uint64_t)sampling->setup.seed, 0);
        ArenaHost host = {sampling, next_game, game_over, tick, searched, write_rest};
        status = record_games(&sampling->setup, &host, strcmp(output, "-") == 0 ? NULL : output,
                              &sampling->file);
    } else {
        complain("%s%s", teacher ? "cannot use the tablebases: " : "", error.text);
    }
    tablebases_close(sampling->tablebases);
    free(teacher);
    return status;
}

ExitStatus command_sample(int argc, char **argv) {
    static Sampling sampling; /* too large for the stack */
    sampling.setup = games_setup_default(MAX_GAMES, DEFAULT_NODES, ONE_SEAT);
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
