#include "engine/endgame/shelf.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { JOINED_SIZE = PATH_MAX + TABLE_NAME_SIZE };

typedef struct Survey {
    Shelf *shelf;
    Notices notices;
    bool met_damage;
} Survey;

static void warn(const Survey *survey, const char *path, const char *reason) {
    char text[JOINED_SIZE + 2 * sizeof(Error)];
    snprintf(text, sizeof text, "warning: Syzygy: skipping %s: %s", path, reason);
    if (survey->notices.send) survey->notices.send(survey->notices.context, text);
}

static const char *join(const char *folder, const char *name, char path[JOINED_SIZE]) {
    snprintf(path, JOINED_SIZE, "%s/%s", folder, name);
    return path;
}

static bool has_file(const Shelf *shelf, const char *name) {
    for (int i = 0; i < shelf->count; i++)
        if (strcmp(shelf->files[i].name, name) == 0) return true;
    return false;
}

/* False without memory. */
static bool survey_file(Survey *survey, const char *folder, const char *name) {
    Shelf *shelf = survey->shelf;
    TableFile file;
    if (!table_kind_of_name(name, &file.kind) || has_file(shelf, name)) return true;
    char path[JOINED_SIZE];
    Error damage;
    if (!table_check(join(folder, name, path), &file.kind, &damage)) {
        warn(survey, path, damage.text);
        survey->met_damage = true;
        return true;
    }
    TableFile *files = reallocarray(shelf->files, (size_t)shelf->count + 1, sizeof file);
    if (!files) return false;
    shelf->files = files;
    memcpy(file.name, name, strlen(name) + 1);
    file.path = realpath(path, NULL);
    if (file.path) files[shelf->count++] = file;
    return file.path != NULL;
}

/* False without memory. */
static bool survey_folder(Survey *survey, const char *folder) {
    DIR *listing = opendir(folder);
    if (!listing) {
        warn(survey, folder, strerror(errno));
        return true;
    }
    char *path = survey->shelf->path;
    sprintf(path + strlen(path), "%s%s", *path ? ":" : "", folder);
    bool kept = true;
    for (const struct dirent *entry; kept && (entry = readdir(listing));)
        kept = survey_file(survey, folder, entry->d_name);
    closedir(listing);
    return kept;
}

/* Fathom can be given folders, but not files. */
static bool link_files(Shelf *shelf, Error *error) {
    char folder[JOINED_SIZE], link[JOINED_SIZE];
    const char *temporary = getenv("TMPDIR");
    join(temporary ? temporary : P_tmpdir, "rookery-syzygy-XXXXXX", folder);
    free(shelf->path);
    shelf->path = strdup(folder);
    bool linked = shelf->is_links = shelf->path && mkdtemp(shelf->path);
    for (int i = 0; linked && i < shelf->count; i++)
        linked = symlink(shelf->files[i].path, join(shelf->path, shelf->files[i].name, link)) == 0;
    return linked || fail(error, "the sound files cannot be set apart in a temporary folder: %s",
                          strerror(errno));
}

bool shelf_fill(Shelf *shelf, const char *folders, Notices notices, Error *error) {
    *shelf = (Shelf){.path = calloc(strlen(folders) + 1, 1)};
    Survey survey = {shelf, notices, false};
    char *copy = strdup(folders);
    bool kept = copy && shelf->path;
    for (char *rest = copy, *folder; kept && (folder = strtok_r(rest, ":", &rest));)
        kept = survey_folder(&survey, folder);
    free(copy);
    if (!kept) return fail(error, "there is no memory for the list of files");
    return !survey.met_damage || link_files(shelf, error);
}

void shelf_release(Shelf *shelf) {
    char link[JOINED_SIZE];
    for (int i = 0; i < shelf->count; i++) {
        if (shelf->is_links) unlink(join(shelf->path, shelf->files[i].name, link));
        free(shelf->files[i].path);
    }
    if (shelf->is_links) rmdir(shelf->path);
    free(shelf->files);
    free(shelf->path);
}
