#include "engine/endgame/table_list.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { PATH_SIZE = PATH_MAX + NAME_MAX + 1, COUNT_BITS = 4, ARMY_BITS = COUNT_BITS * KING };

/* The same whichever side is White, as one file serves both. */
static uint64_t key_of(const TableKind *kind) {
    uint64_t armies[2] = {0};
    for (int colour = WHITE; colour <= BLACK; colour++)
        for (int type = PAWN; type <= KING; type++)
            armies[colour] = armies[colour] << COUNT_BITS | (uint64_t)kind->counts[colour][type];
    int greater = armies[BLACK] > armies[WHITE];
    return (armies[greater] << ARMY_BITS | armies[!greater]) << 1 | kind->has_distances;
}

static int compare_keys(const void *first, const void *second) {
    uint64_t a = ((const TableFile *)first)->key, b = ((const TableFile *)second)->key;
    return (a > b) - (a < b);
}

static const TableFile *find_key(const TableList *list, uint64_t key) {
    if (!list->count) return NULL;
    TableFile wanted = {.key = key};
    return bsearch(&wanted, list->files, (size_t)list->count, sizeof wanted, compare_keys);
}

const TableFile *table_list_find(const TableList *list, const Position *position,
                                 bool has_distances) {
    TableKind kind = {.has_distances = has_distances};
    for (int colour = WHITE; colour <= BLACK; colour++)
        for (int type = PAWN; type <= KING; type++)
            kind.counts[colour][type] = count_bits(position_pieces(position, colour, type));
    return find_key(list, key_of(&kind));
}

static void warn(Notices notices, const char *path, const char *reason) {
    char text[PATH_SIZE + 2 * sizeof(Error)];
    snprintf(text, sizeof text, "warning: Syzygy: skipping %s: %s", path, reason);
    if (notices.send) notices.send(notices.context, text);
}

/* False without memory. */
static bool add_file(TableList *list, const char *folder, const char *name, Notices notices) {
    TableKind kind;
    if (!table_kind_of_name(name, &kind) || find_key(list, key_of(&kind))) return true;
    TableFile *files = reallocarray(list->files, (size_t)list->count + 1, sizeof *files);
    if (!files) return false;
    list->files = files;
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    Error damage;
    Table *table = table_open(path, &kind, &damage);
    if (!table) {
        warn(notices, path, damage.text);
        return true;
    }
    if (kind.has_distances) table_close(table);
    TableFile file = {key_of(&kind), kind, strdup(path), kind.has_distances ? NULL : table};
    files[list->count++] = file;
    qsort(files, (size_t)list->count, sizeof *files, compare_keys);
    return file.path != NULL;
}

/* False without memory. */
static bool add_folder(TableList *list, const char *folder, Notices notices) {
    DIR *listing = opendir(folder);
    if (!listing) {
        warn(notices, folder, strerror(errno));
        return true;
    }
    bool kept = true;
    for (const struct dirent *entry; kept && (entry = readdir(listing));)
        kept = add_file(list, folder, entry->d_name, notices);
    closedir(listing);
    return kept;
}

/* Up to 7 pieces there are 1,511 .rtbw files, and a process usually may open only 1,024. */
static void raise_open_file_limit(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

bool table_list_fill(TableList *list, const char *folders, Notices notices, Error *error) {
    *list = (TableList){0};
    raise_open_file_limit();
    char *copy = strdup(folders);
    bool kept = copy != NULL;
    for (char *rest = copy, *folder; kept && (folder = strtok_r(rest, ":", &rest));)
        kept = add_folder(list, folder, notices);
    free(copy);
    return kept || fail(error, "there is no memory for the list of files");
}

void table_list_release(TableList *list) {
    for (int i = 0; i < list->count; i++) {
        table_close(list->files[i].table);
        free(list->files[i].path);
    }
    free(list->files);
}
