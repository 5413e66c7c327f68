#include "engine/endgame/tablebases.h"

#include "engine/endgame/distances.h"
#include "engine/endgame/table_list.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { BARE_KINGS = 2 };

struct Tablebases {
    TableList list;
    int piece_count, probe_limit;
    atomic_bool damaged;
};

static bool stored_result(Tablebases *tablebases, const Position *position, Wdl *wdl) {
    *wdl = WDL_DRAW;
    if (count_bits(position_occupied(position)) == BARE_KINGS) return true;
    const TableFile *file = table_list_find(&tablebases->list, position, false);
    if (!file) return false;
    if (table_wdl(file->table, position, wdl)) return true;
    atomic_store(&tablebases->damaged, true);
    return false;
}

/* Where a capture is best, a table stores whichever result up to the true one compresses well, so
 * the captures are searched too. The result is exact if it is below `beta`. */
static bool search_captures(Tablebases *tablebases, const Position *position, Wdl beta, Wdl *wdl) {
    Move moves[MAX_MOVES];
    int count = generate_moves(position, MOVES_NOISY | MOVES_UNDERPROMOTIONS, ~0ULL, moves);
    Wdl best = WDL_LOSS, result;
    int captures = 0;
    for (int i = 0; i < count && best < beta; i++) {
        if (!move_victim(moves[i])) continue;
        Position after;
        position_play(position, moves[i], &after);
        if (!search_captures(tablebases, &after, (Wdl)-best, &result)) return false;
        best = (Wdl)max_int(best, -result);
        captures++;
    }
    *wdl = best;
    if (best >= beta) return true;
    /* With only en passant to play, the table would say stalemate. */
    if (captures && captures == generate_moves(position, MOVES_ALL, ~0ULL, moves)) return true;
    if (!stored_result(tablebases, position, &result)) return false;
    *wdl = (Wdl)max_int(best, result);
    return true;
}

bool tablebases_wdl(Tablebases *tablebases, const Position *position, Wdl *wdl) {
    int most_pieces = min_int(tablebases->piece_count, tablebases->probe_limit);
    return count_bits(position_occupied(position)) <= most_pieces && !position->castling &&
           !atomic_load(&tablebases->damaged) &&
           search_captures(tablebases, position, WDL_WIN, wdl);
}

void tablebases_set_probe_limit(Tablebases *tablebases, int piece_count) {
    if (tablebases) tablebases->probe_limit = piece_count;
}

bool tablebases_distances(Tablebases *tablebases, const Position *position, const MoveList *moves,
                          int *distances) {
    Wdl wdl;
    if (!tablebases_wdl(tablebases, position, &wdl)) return false;
    const TableFile *file = table_list_find(&tablebases->list, position, true);
    if (!file) return false;
    Error ignored;
    Table *table = table_open(file->path, &file->kind, &ignored);
    Distances source = {tablebases, table, .damaged = !table};
    bool found = table != NULL;
    for (int i = 0; found && i < moves->count; i++)
        found = distance_of_move(&source, position, moves->moves[i], &distances[i]);
    table_close(table);
    if (source.damaged) atomic_store(&tablebases->damaged, true);
    return found;
}

static bool count_tables(Tablebases *tablebases, Notices notices, Error *error) {
    const TableList *list = &tablebases->list;
    int with_distances = 0;
    for (int i = 0; i < list->count; i++) {
        const TableKind *kind = &list->files[i].kind;
        with_distances += kind->has_distances;
        if (!kind->has_distances)
            tablebases->piece_count = max_int(tablebases->piece_count, kind->piece_count);
    }
    if (!tablebases->piece_count) return fail(error, "no usable .rtbw file");
    char found[sizeof(Error)];
    snprintf(found, sizeof found, "found %d WDL and %d DTZ Syzygy files, of up to %d men",
             list->count - with_distances, with_distances, tablebases->piece_count);
    if (notices.send) notices.send(notices.context, found);
    return true;
}

Tablebases *tablebases_open(const char *path, Notices notices, Error *error) {
    Tablebases *tablebases = calloc(1, sizeof *tablebases);
    if (!tablebases) {
        fail(error, "there is no memory");
        return NULL;
    }
    tablebases->probe_limit = MAX_TABLE_PIECES;
    if (table_list_fill(&tablebases->list, path, notices, error) &&
        count_tables(tablebases, notices, error))
        return tablebases;
    tablebases_close(tablebases);
    return NULL;
}

void tablebases_close(Tablebases *tablebases) {
    if (!tablebases) return;
    table_list_release(&tablebases->list);
    free(tablebases);
}

bool tablebases_are_sound(const Tablebases *tablebases, Error *error) {
    return !atomic_load(&tablebases->damaged) ||
           fail(error, "a file is damaged inside, or can no longer be read");
}
