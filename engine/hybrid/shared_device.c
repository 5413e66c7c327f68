#include "engine/hybrid/shared_device.h"

#include "engine/support/clock.h"
#include "engine/support/memory.h"

#include <pthread.h>
#include <stdlib.h>

enum { DEVICE_POLL_MICROSECONDS = 100 };

typedef struct SharedDevice SharedDevice;

typedef struct Tree {
    Backend backend;
    SharedDevice *shared;
    uint64_t replies;
    int device_slots[JOB_SLOTS]; /* by its own slot; NO_SLOT where it has no job out */
    Mailbox mailbox;
} Tree;

typedef struct Sender {
    Tree *tree;
    int slot;
} Sender;

/* The lock guards all but the mailboxes. */
struct SharedDevice {
    alignas(64) pthread_spinlock_t lock;
    alignas(64) uint64_t replies; /* as in the channel, for a look without the lock */
    alignas(64) bool is_running;
    int64_t next_poll;
    Channel channel;
    Sender senders[JOB_SLOTS];
};

static Backend *device_of(const Backend *self) {
    return ((const Tree *)self)->shared->channel.backend;
}

static void reply(Tree *tree, int slot, int score) {
    tree->device_slots[slot] = NO_SLOT;
    mail_store(&tree->mailbox.replies[tree->replies++ % JOB_SLOTS], make_reply(slot, score));
}

static void cancel(Tree *tree, int slot) {
    if (tree->device_slots[slot] == NO_SLOT) return;
    channel_cancel(&tree->shared->channel, tree->device_slots[slot]);
    reply(tree, slot, SCORE_NONE);
}

/* False while the device has no slot for it. */
static bool pass_on(Tree *tree, DeviceCommand command) {
    SharedDevice *shared = tree->shared;
    int slot = (int)(uint32_t)command.subject;
    if (command.entry) {
        channel_send_update(&shared->channel, (TableUpdate){command.subject, command.entry});
    } else if (command.subject >> 32 & 1) {
        int taken = channel_post_job(&shared->channel, &tree->mailbox.jobs[slot]);
        if (taken == NO_SLOT) return false;
        tree->device_slots[slot] = taken;
        shared->senders[taken] = (Sender){tree, slot};
    } else {
        cancel(tree, slot);
    }
    return true;
}

static void exchange(Tree *tree) {
    SharedDevice *shared = tree->shared;
    Mailbox *mailbox = &tree->mailbox;
    while (mailbox->commands_read < mailbox->posted &&
           pass_on(tree, mailbox->commands[mailbox->commands_read % COMMAND_RING]))
        mailbox->commands_read++;
    channel_flush(&shared->channel);
    for (int slot, score; channel_collect(&shared->channel, &slot, &score);)
        reply(shared->senders[slot].tree, shared->senders[slot].slot, score);
    long_store(&shared->replies, shared->channel.replies);
}

static bool has_news(const Tree *tree) {
    const Reply *replies = device_of(&tree->backend)->mailbox->replies;
    return tree->mailbox.commands_read < tree->mailbox.posted ||
           mail_load(&replies[long_load(&tree->shared->replies) % JOB_SLOTS]);
}

/* The hybrid search flushes its commands before it goes down into a long leaf. */
static void tree_flush(Backend *self) {
    Tree *tree = (Tree *)self;
    pthread_spin_lock(&tree->shared->lock);
    if (tree->shared->is_running) exchange(tree);
    pthread_spin_unlock(&tree->shared->lock);
}

static void follow_device(Tree *tree) {
    if (has_news(tree) && pthread_spin_trylock(&tree->shared->lock) == 0) {
        if (tree->shared->is_running) exchange(tree);
        pthread_spin_unlock(&tree->shared->lock);
    }
    tree->mailbox.counters[COUNT_NODES] = channel_nodes(&tree->shared->channel);
}

static void reset_tree(Tree *tree) {
    tree->replies = 0;
    for (int slot = 0; slot < JOB_SLOTS; slot++) tree->device_slots[slot] = NO_SLOT;
    tree->backend.active = true;
}

static bool helper_begin(Backend *self, const SearchParams *params, uint32_t age, Error *error) {
    (void)params, (void)age, (void)error;
    reset_tree((Tree *)self);
    return true;
}

static bool helper_poll(Backend *self, Error *error) {
    (void)error;
    Tree *tree = (Tree *)self;
    if (tree->mailbox.posted != MAIL_STOP) {
        follow_device(tree);
        return true;
    }
    pthread_spin_lock(&tree->shared->lock);
    for (int slot = 0; tree->shared->is_running && slot < JOB_SLOTS; slot++) cancel(tree, slot);
    pthread_spin_unlock(&tree->shared->lock);
    self->active = false;
    return true;
}

static bool leader_begin(Backend *self, const SearchParams *params, uint32_t age, Error *error) {
    SharedDevice *shared = ((Tree *)self)->shared;
    reset_tree((Tree *)self);
    pthread_spin_lock(&shared->lock);
    bool begun = shared->is_running = channel_begin(&shared->channel, params, age, error);
    long_store(&shared->replies, 0);
    pthread_spin_unlock(&shared->lock);
    return begun;
}

static bool leader_poll(Backend *self, Error *error) {
    Tree *tree = (Tree *)self;
    SharedDevice *shared = tree->shared;
    if (!self->active) return true;
    bool stops = tree->mailbox.posted == MAIL_STOP;
    if (!stops) follow_device(tree);
    int64_t now = clock_microseconds();
    if (!stops && now < shared->next_poll) return true;
    shared->next_poll = now + DEVICE_POLL_MICROSECONDS;
    pthread_spin_lock(&shared->lock);
    if (stops) {
        shared->is_running = false;
        channel_stop(&shared->channel);
    }
    bool polled = channel_poll(&shared->channel, error);
    pthread_spin_unlock(&shared->lock);
    const Backend *device = device_of(self);
    tree->mailbox.counters[COUNT_NODES] = channel_nodes(&shared->channel);
    tree->mailbox.overflowed = channel_has_overflowed(&shared->channel);
    self->active = device->active;
    self->silence = device->silence;
    self->lost_time = device->lost_time;
    return polled;
}

static bool leader_clear(Backend *self, Error *error) {
    return device_of(self)->clear(device_of(self), error);
}

static void helper_destroy(Backend *self) {
    free(self);
}

static void leader_destroy(Backend *self) {
    SharedDevice *shared = ((Tree *)self)->shared;
    channel_stop(&shared->channel);
    device_of(self)->destroy(device_of(self));
    free(shared);
    free(self);
}

bool shared_device_open(Backend *device, int count, LaunchListener listener, Backend **backends,
                        Error *error) {
    (void)error;
    SharedDevice *shared = allocate_zeroed(sizeof *shared);
    if (!shared) abort();
    pthread_spin_init(&shared->lock, PTHREAD_PROCESS_PRIVATE);
    shared->channel.backend = device;
    shared->channel.listener = listener;
    for (int i = 0; i < count; i++) {
        Tree *tree = allocate_zeroed(sizeof *tree);
        if (!tree) abort();
        tree->shared = shared;
        tree->backend = (Backend){.mailbox = &tree->mailbox,
                                  .table_buckets = device->table_buckets,
                                  .mirror = device->mirror,
                                  .histories = device->histories,
                                  .slots = device->slots,
                                  .notice = device->notice,
                                  .begin = i ? helper_begin : leader_begin,
                                  .poll = i ? helper_poll : leader_poll,
                                  .flush = tree_flush,
                                  .clear = leader_clear,
                                  .destroy = i ? helper_destroy : leader_destroy};
        backends[i] = &tree->backend;
    }
    return true;
}
