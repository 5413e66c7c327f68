#include "engine/search/helpers.h"

#include "engine/search/deepen.h"
#include "engine/support/memory.h"

#include <pthread.h>
#include <stdlib.h>

struct Helper {
    Searcher searcher;
    Root root;
    Iteration iteration;
    pthread_t thread;
};

static void shrink(Helpers *helpers, int count) {
    while (helpers->count > count) free(helpers->each[--helpers->count]);
}

static bool grow(Helpers *helpers, int count) {
    Helper **each = realloc(helpers->each, sizeof(Helper *) * (size_t)count);
    if (!each) return false;
    helpers->each = each;
    for (; helpers->count < count; helpers->count++) {
        each[helpers->count] = allocate_zeroed(sizeof(Helper));
        if (!each[helpers->count]) return false;
    }
    return true;
}

bool helpers_resize(Helpers *helpers, int count, Error *error) {
    int before = helpers->count;
    bool resized = count <= before || grow(helpers, count);
    shrink(helpers, resized ? count : before);
    if (!helpers->count) {
        free(helpers->each);
        helpers->each = NULL;
    }
    return resized || fail(error, "there is no memory for %d threads", count + 1);
}

void helpers_clear(Helpers *helpers) {
    for (int i = 0; i < helpers->count; i++)
        memset(&helpers->each[i]->searcher.histories, 0, sizeof(Histories));
}

static void measure(void *owner, Report *report) {
    report->nodes = searcher_nodes(owner);
}

static void *help(void *argument) {
    Helper *helper = argument;
    while (root_wants_more(&helper->root) &&
           deepen_once(&helper->searcher, &helper->root, &helper->iteration)) {
    }
    return NULL;
}

/* A thread that the system refuses is simply not there to help. */
void helpers_start(Helpers *helpers, const Searcher *leader, const Root *root) {
    const Search *s = &leader->search;
    helpers->limits = limits_none();
    helpers->limits.root_moves = root->moves;
    atomic_store(&helpers->signals.stop, false);
    for (; helpers->running < helpers->count; helpers->running++) {
        Helper *helper = helpers->each[helpers->running];
        searcher_begin(&helper->searcher, s->board.network, s->params, s->table);
        helper->searcher.search.board.tablebases = s->board.tablebases;
        liaison_begin(searcher_liaison(&helper->searcher), s->board.liaison.echo);
        helper->root.measure = measure;
        helper->root.owner = &helper->searcher;
        root_begin(&helper->root, &root->game, &helpers->limits, &helpers->signals, SCORE_DRAW);
        if (pthread_create(&helper->thread, NULL, help, helper) != 0) return;
    }
}

Liaison *helpers_liaison(const Helpers *helpers, int index) {
    return searcher_liaison(&helpers->each[index]->searcher);
}

void helpers_add_to(const Helpers *helpers, Effort *effort) {
    for (int i = 0; i < helpers->running; i++) searcher_add_to(&helpers->each[i]->searcher, effort);
}

void helpers_stop(Helpers *helpers, Effort *effort) {
    atomic_store(&helpers->signals.stop, true);
    for (int i = 0; i < helpers->running; i++) pthread_join(helpers->each[i]->thread, NULL);
    helpers_add_to(helpers, effort);
    helpers->running = 0;
}
