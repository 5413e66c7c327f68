/* The commands that the reading thread has passed to the engine's thread, in order.
 *
 * Each message has its own signals, and `stop` reaches only the messages that came before it. So
 * it can neither be lost on a search that has yet to start, nor be left over for a later one. */
#pragma once

#include "engine/search/request.h"

#include <pthread.h>

typedef struct UciCommand UciCommand;

typedef struct Message {
    struct Message *next;
    const UciCommand *command;
    bool is_ping;
    int64_t received_microseconds;
    Signals signals; /* `pondering` starts set, so that an early `ponderhit` leaves its mark */
    char arguments[];
} Message;

typedef struct Inbox {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    Message *first, *last; /* the first stays here while it is carried out */
    int pings;
    bool searching, has_limit, counting; /* of the first message */
    bool closed, quitting;
} Inbox;

#define INBOX_INITIALIZER                                                                          \
    { .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER }

/* The reading thread's side. */

void inbox_post(Inbox *inbox, const UciCommand *command, const char *arguments);

/* Posts an `isready`, unless a search would hold it up: then returns false, to have it answered
 * at once. */
bool inbox_post_ping(Inbox *inbox, const UciCommand *command);

void inbox_stop(Inbox *inbox);
void inbox_ponderhit(Inbox *inbox);

/* No more will come. Searches that only `stop` could end are stopped; when `quitting`, all are,
 * and so is a count that has begun. */
void inbox_close(Inbox *inbox, bool quitting);

/* The engine thread's side. */

/* Waits for a message. NULL when the inbox is closed and empty. */
Message *inbox_first(Inbox *inbox);
void inbox_drop_first(Inbox *inbox);

/* The first message starts a search. Removes the pings behind it, and returns how many. */
int inbox_begin_search(Inbox *inbox, bool has_limit);

/* Sleeps until the protocol allows `bestmove`. */
void inbox_end_search(Inbox *inbox, bool infinite);

/* The same for a perft or a benchmark. A `quit` that has come already ends it, unless `scripted`.
 */
int inbox_begin_count(Inbox *inbox, bool scripted);
void inbox_end_count(Inbox *inbox);
