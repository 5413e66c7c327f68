#include "uci/protocol/inbox.h"

#include "engine/support/clock.h"
#include "uci/support/messages.h"
#include "uci/support/process.h"

#include <stdlib.h>
#include <string.h>

static void unlock_and_wake(Inbox *inbox) {
    pthread_cond_broadcast(&inbox->changed);
    pthread_mutex_unlock(&inbox->lock);
}

static void append(Inbox *inbox, const UciCommand *command, const char *arguments, bool is_ping) {
    size_t size = strlen(arguments) + 1;
    Message *message = calloc(1, sizeof *message + size);
    if (!message) {
        complain("out of memory for the input");
        _Exit(STATUS_REJECTED);
    }
    message->command = command;
    message->is_ping = is_ping;
    message->received_microseconds = clock_microseconds();
    atomic_init(&message->signals.stop, false);
    atomic_init(&message->signals.pondering, true);
    memcpy(message->arguments, arguments, size);

    *(inbox->first ? &inbox->last->next : &inbox->first) = message;
    inbox->last = message;
    inbox->pings += is_ping;
}

void inbox_post(Inbox *inbox, const UciCommand *command, const char *arguments) {
    pthread_mutex_lock(&inbox->lock);
    append(inbox, command, arguments, false);
    unlock_and_wake(inbox);
}

/* A stopped search is about to end, so a ping can wait for it and for the options behind it. */
static bool search_blocks_pings(const Inbox *inbox) {
    return (inbox->searching || inbox->counting) && !inbox->first->signals.stop;
}

bool inbox_post_ping(Inbox *inbox, const UciCommand *command) {
    pthread_mutex_lock(&inbox->lock);
    bool posted = !search_blocks_pings(inbox);
    if (posted) append(inbox, command, "", true);
    unlock_and_wake(inbox);
    return posted;
}

static void stop_all(Inbox *inbox) {
    for (Message *message = inbox->first; message; message = message->next)
        message->signals.stop = true;
}

void inbox_stop(Inbox *inbox) {
    pthread_mutex_lock(&inbox->lock);
    stop_all(inbox);
    unlock_and_wake(inbox);
}

void inbox_ponderhit(Inbox *inbox) {
    pthread_mutex_lock(&inbox->lock);
    for (Message *message = inbox->first; message; message = message->next)
        message->signals.pondering = false;
    unlock_and_wake(inbox);
}

static void stop_if_abandoned(Inbox *inbox) {
    if (!inbox->closed || !inbox->searching) return;
    Signals *signals = &inbox->first->signals;
    if (inbox->quitting || !inbox->has_limit || signals->pondering) signals->stop = true;
}

void inbox_close(Inbox *inbox, bool quitting) {
    pthread_mutex_lock(&inbox->lock);
    inbox->closed = true;
    inbox->quitting = quitting;
    if (quitting && inbox->counting) stop_all(inbox);
    stop_if_abandoned(inbox);
    unlock_and_wake(inbox);
}

Message *inbox_first(Inbox *inbox) {
    pthread_mutex_lock(&inbox->lock);
    while (!inbox->first && !inbox->closed) pthread_cond_wait(&inbox->changed, &inbox->lock);
    Message *message = inbox->first;
    pthread_mutex_unlock(&inbox->lock);
    return message;
}

static void remove_message(Inbox *inbox, Message **link) {
    Message *message = *link;
    *link = message->next;
    inbox->pings -= message->is_ping;
    free(message);
}

void inbox_drop_first(Inbox *inbox) {
    pthread_mutex_lock(&inbox->lock);
    remove_message(inbox, &inbox->first);
    pthread_mutex_unlock(&inbox->lock);
}

static int remove_blocked_pings(Inbox *inbox) {
    if (!search_blocks_pings(inbox)) return 0;
    int count = inbox->pings;
    Message *kept = inbox->first;
    while (inbox->pings && kept->next) {
        if (kept->next->is_ping)
            remove_message(inbox, &kept->next);
        else
            kept = kept->next;
    }
    if (!kept->next) inbox->last = kept;
    return count;
}

int inbox_begin_search(Inbox *inbox, bool has_limit) {
    pthread_mutex_lock(&inbox->lock);
    inbox->searching = true;
    inbox->has_limit = has_limit;
    stop_if_abandoned(inbox);
    int pings = remove_blocked_pings(inbox);
    pthread_mutex_unlock(&inbox->lock);
    return pings;
}

void inbox_end_search(Inbox *inbox, bool infinite) {
    pthread_mutex_lock(&inbox->lock);
    const Signals *signals = &inbox->first->signals;
    while (!signals->stop && (infinite || signals->pondering))
        pthread_cond_wait(&inbox->changed, &inbox->lock);
    inbox->searching = false;
    pthread_mutex_unlock(&inbox->lock);
}

int inbox_begin_count(Inbox *inbox, bool scripted) {
    pthread_mutex_lock(&inbox->lock);
    inbox->counting = true;
    if (inbox->quitting && !scripted) stop_all(inbox);
    int pings = remove_blocked_pings(inbox);
    pthread_mutex_unlock(&inbox->lock);
    return pings;
}

void inbox_end_count(Inbox *inbox) {
    pthread_mutex_lock(&inbox->lock);
    inbox->counting = false;
    pthread_mutex_unlock(&inbox->lock);
}
