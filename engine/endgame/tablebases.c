/* The tablebases, with wins, draws and losses by way of Fathom. Debian has it only as a shared
 * library, so it is loaded when tables are first asked for, and the program starts without it. */
#include "engine/endgame/tablebases.h"

#include "engine/endgame/distances.h"
#include "engine/endgame/guard.h"
#include "engine/endgame/shelf.h"
#include "engine/support/philox.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <tbprobe.h>
#include <unistd.h>

#define FATHOM_LIBRARY "libfathom.so.1"

typedef struct Fathom {
    __typeof__(tb_init) *init;
    __typeof__(tb_probe_wdl_impl) *probe_wdl;
} Fathom;

struct Tablebases {
    Fathom fathom;
    Shelf shelf;
    int men, probe_limit;
    atomic_bool damaged;
};

static atomic_flag fathom_is_taken = ATOMIC_FLAG_INIT;

static bool load_fathom(Fathom *fathom) {
    void *library = dlopen(FATHOM_LIBRARY, RTLD_NOW);
    if (!library) return false;
    fathom->init = dlsym(library, "tb_init");
    fathom->probe_wdl = dlsym(library, "tb_probe_wdl_impl");
    return fathom->init && fathom->probe_wdl;
}

/* Debian's Fathom writes "munmap: Success" for each file that it lets go. */
static void release_quietly(const Fathom *fathom) {
    flockfile(stderr);
    int kept = dup(STDERR_FILENO), nowhere = open("/dev/null", O_WRONLY);
    if (kept >= 0) dup2(nowhere, STDERR_FILENO);
    fathom->init("");
    dup2(kept, STDERR_FILENO);
    close(kept);
    close(nowhere);
    funlockfile(stderr);
}

typedef struct Probe {
    const Fathom *fathom;
    const Position *position;
    unsigned result;
} Probe;

static void call_fathom(void *argument) {
    Probe *probe = argument;
    const Position *p = probe->position;
    const Bitboard *men = p->by_type, white = p->by_colour[WHITE], black = p->by_colour[BLACK];
    unsigned en_passant = (unsigned)p->en_passant; /* none is zero to Fathom too */
    probe->result =
        probe->fathom->probe_wdl(white, black, men[KING], men[QUEEN], men[ROOK], men[BISHOP],
                                 men[KNIGHT], men[PAWN], en_passant, p->side == WHITE);
}

static unsigned ask(Tablebases *tablebases, const Position *position) {
    int most_men = min_int(tablebases->men, tablebases->probe_limit);
    if (count_bits(position_occupied(position)) > most_men || position->castling ||
        atomic_load(&tablebases->damaged))
        return TB_RESULT_FAILED;
    Probe probe = {&tablebases->fathom, position, TB_RESULT_FAILED};
    if (guard_run(call_fathom, &probe) &&
        (probe.result <= TB_WIN || probe.result == TB_RESULT_FAILED))
        return probe.result;
    atomic_store(&tablebases->damaged, true);
    return TB_RESULT_FAILED;
}

bool tablebases_wdl(Tablebases *tablebases, const Position *position, Wdl *wdl) {
    unsigned result = ask(tablebases, position);
    if (result == TB_RESULT_FAILED) return false;
    *wdl = (Wdl)((int)result - TB_DRAW);
    return true;
}

void tablebases_set_probe_limit(Tablebases *tablebases, int men) {
    if (tablebases) tablebases->probe_limit = men;
}

static bool has_men_of(const Position *position, const TableKind *kind, int first_colour) {
    for (int colour = WHITE; colour <= BLACK; colour++)
        for (int type = PAWN; type <= KING; type++)
            if (count_bits(position_men(position, colour ^ first_colour, type)) !=
                kind->counts[colour][type])
                return false;
    return true;
}

/* NULL if there is none. */
static const TableFile *file_of_distances(const Shelf *shelf, const Position *position) {
    for (const TableFile *file = shelf->files; file < shelf->files + shelf->count; file++)
        if (file->kind.has_distances &&
            (has_men_of(position, &file->kind, WHITE) || has_men_of(position, &file->kind, BLACK)))
            return file;
    return NULL;
}

bool tablebases_distances(Tablebases *tablebases, const Position *position, const MoveList *moves,
                          int *distances) {
    if (ask(tablebases, position) == TB_RESULT_FAILED) return false;
    const TableFile *file = file_of_distances(&tablebases->shelf, position);
    if (!file) return false;
    DtzTable *table = dtz_open(file->path, &file->kind);
    Distances source = {tablebases, table, .damaged = !table};
    bool found = table != NULL;
    for (int i = 0; found && i < moves->count; i++)
        found = distance_of_move(&source, position, moves->moves[i], &distances[i]);
    if (table) dtz_close(table);
    if (source.damaged) atomic_store(&tablebases->damaged, true);
    return found;
}

static Position scatter_men(const TableKind *kind, Philox *random) {
    enum { SECOND_RANK = 8, PAWN_SQUARES = 48 };
    Position position = {.en_passant = NO_EN_PASSANT};
    for (int colour = WHITE; colour <= BLACK; colour++)
        for (int type = PAWN; type <= KING; type++)
            while (count_bits(position_men(&position, colour, type)) < kind->counts[colour][type]) {
                int square = SECOND_RANK + (int)philox_below(random, PAWN_SQUARES);
                if (!position.board[square])
                    position_place(&position, make_man(make_piece(colour, type), square));
            }
    return position;
}

static bool white_can_capture(const Position *position) {
    for (Bitboard men = position->by_colour[BLACK]; men;)
        if (position_attackers(position, WHITE, pop_lowest_bit(&men), position_occupied(position)))
            return true;
    return false;
}

/* Fathom sets a table up at its first probe, and Debian builds it without the lock for that. So
 * each gets its first probe now, with a position in which no capture leads to another table. */
static bool wake_table(Tablebases *tablebases, const TableKind *kind) {
    Philox random = philox_start(0, 0);
    Position position = scatter_men(kind, &random);
    while (white_can_capture(&position)) position = scatter_men(kind, &random);
    return ask(tablebases, &position) != TB_RESULT_FAILED;
}

static bool wake_tables(Tablebases *tablebases, Notices notices, Error *error) {
    const Shelf *shelf = &tablebases->shelf;
    int with_results = 0, with_distances = 0, men = 0;
    tablebases->men = tablebases->probe_limit = MAX_TABLE_MEN;
    for (int i = 0; i < shelf->count; i++) {
        const TableFile *file = &shelf->files[i];
        with_distances += file->kind.has_distances;
        if (file->kind.has_distances || !wake_table(tablebases, &file->kind)) continue;
        with_results++;
        men = max_int(men, file->kind.men);
    }
    tablebases->men = men;
    if (!tablebases_are_sound(tablebases, error)) return false;
    if (!men) return fail(error, "no usable .rtbw file");
    char found[sizeof(Error)];
    snprintf(found, sizeof found, "found %d WDL and %d DTZ Syzygy files, of up to %d men",
             with_results, with_distances, men);
    if (notices.send) notices.send(notices.context, found);
    return true;
}

Tablebases *tablebases_open(const char *path, Notices notices, Error *error) {
    Fathom fathom;
    if (!load_fathom(&fathom)) {
        fail(error, "Fathom's " FATHOM_LIBRARY " cannot be loaded (install libfathom1)");
        return NULL;
    }
    Tablebases *tablebases = calloc(1, sizeof *tablebases);
    if (!tablebases || atomic_flag_test_and_set(&fathom_is_taken)) {
        fail(error, tablebases ? "another engine in this process has them" : "there is no memory");
        free(tablebases);
        return NULL;
    }
    tablebases->fathom = fathom;
    guard_install();
    if (shelf_fill(&tablebases->shelf, path, notices, error)) {
        fathom.init(tablebases->shelf.path);
        if (wake_tables(tablebases, notices, error)) return tablebases;
    }
    tablebases_close(tablebases);
    return NULL;
}

void tablebases_close(Tablebases *tablebases) {
    if (!tablebases) return;
    release_quietly(&tablebases->fathom);
    guard_remove();
    shelf_release(&tablebases->shelf);
    free(tablebases);
    atomic_flag_clear(&fathom_is_taken);
}

bool tablebases_are_sound(const Tablebases *tablebases, Error *error) {
    return !atomic_load(&tablebases->damaged) ||
           fail(error, "a file is damaged inside, or can no longer be read");
}
