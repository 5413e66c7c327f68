#include "uci/analysis/input.h"

#include "uci/support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BUFFER_BYTES = 1 << 20,
    PAUSE_MS = 200,     /* after which a pipe counts as slow */
    STOP_CHECK_MS = 50, /* while a pipe is silent */
    FOR_EVER = -1,
};

struct Input {
    int descriptor;
    int failure; /* an errno, or zero */
    int64_t size, rows;
    int64_t unread; /* bytes */
    Shard shard;
    PositionQueue *queue;
    pthread_t thread;
    Reader reader;
    Bytes bytes;
    uint8_t buffer[BUFFER_BYTES];
};

Input *input_open(const char *path, ReaderOptions options, Shard shard, Error *error) {
    Input *input = calloc(1, sizeof *input);
    if (!input) {
        fail(error, "there is no memory to read it");
        return NULL;
    }
    struct stat status;
    input->descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY);
    bool opened = input->descriptor >= 0 && fstat(input->descriptor, &status) == 0;
    if (!opened || S_ISDIR(status.st_mode)) {
        fail(error, "%s", strerror(opened ? EISDIR : errno));
        input_close(input);
        return NULL;
    }
    input->size = S_ISREG(status.st_mode) ? status.st_size : 0;
    input->unread = bytes_before_own_output(input->descriptor);
    input->shard = shard;
    input->reader.options = options;
    input->bytes = (Bytes){input->buffer, input->buffer, false};
    return input;
}

void input_close(Input *input) {
    if (input->descriptor >= 0) close(input->descriptor);
    reader_close(&input->reader);
    free(input);
}

int input_descriptor(const Input *input) {
    return input->descriptor;
}

int64_t input_size(const Input *input) {
    return input->size;
}

static bool is_readable(const Input *input, int wait_ms) {
    struct pollfd watched = {.fd = input->descriptor, .events = POLLIN};
    return poll(&watched, 1, wait_ms) > 0;
}

static size_t buffered(const Input *input) {
    return (size_t)(input->bytes.end - input->buffer);
}

/* Appends to the buffer, which must have room. */
static void read_more(Input *input) {
    size_t used = buffered(input);
    size_t wanted = BUFFER_BYTES - used;
    if (input->unread < (int64_t)wanted) wanted = input->unread > 0 ? (size_t)input->unread : 0;
    ssize_t count = read(input->descriptor, input->buffer + used, wanted);
    if (count < 0 && errno != EINTR && errno != EAGAIN) input->failure = errno;
    if (count > 0) {
        input->bytes.end += count;
        input->unread -= count;
    }
    input->bytes.last = count == 0;
}

bool input_is_short(Input *input, int lines) {
    int64_t feeds = 0, returns = 0, enough = lines * input->shard.count;
    for (size_t counted = 0; !input->bytes.last && !input->failure;) {
        if (!is_readable(input, counted ? PAUSE_MS : FOR_EVER)) break;
        read_more(input);
        for (; counted < buffered(input); counted++) {
            feeds += input->buffer[counted] == '\n';
            returns += input->buffer[counted] == '\r';
        }
        if (feeds >= enough || returns >= enough || counted == BUFFER_BYTES) return false;
    }
    return true;
}

/* False when no more will come, or is wanted. A line that a failure cut short is not used. */
static bool refill(Input *input) {
    if (input->bytes.last || input->failure || input->reader.refused) return false;
    /* The sender may be waiting for the answer to what looked like a title. */
    if (input->reader.title.count && !is_readable(input, PAUSE_MS)) {
        reader_release_title(&input->reader);
        return true;
    }
    if (!is_readable(input, 0)) {
        positions_flush(input->queue);
        while (!is_readable(input, STOP_CHECK_MS))
            if (positions_stopped(input->queue)) return false;
    }
    input->bytes.next = input->bytes.end = input->buffer;
    read_more(input);
    return true;
}

/* A refusal concerns every shard. */
static bool is_in_shard(Input *input) {
    return input->rows++ % input->shard.count == input->shard.index || input->reader.refused;
}

static void *feed_queue(void *argument) {
    Input *input = argument;
    for (QueuedPosition *entry; (entry = positions_reserve(input->queue));) {
        Row *row = entry->note;
        row_release(row); /* the one that had this place before */
        if (!reader_next(&input->reader, &input->bytes, row)) {
            if (!refill(input)) break;
        } else if (is_in_shard(input)) {
            entry->game = row->rejected ? NULL : &row->game;
            positions_put(input->queue);
        }
    }
    positions_end(input->queue);
    return NULL;
}

bool input_start(Input *input, PositionQueue *queue, Error *error) {
    input->queue = queue;
    int failure = pthread_create(&input->thread, NULL, feed_queue, input);
    return !failure || fail(error, "cannot start a thread: %s", strerror(failure));
}

bool input_finish(Input *input, Error *error) {
    pthread_join(input->thread, NULL);
    QueuedPosition *first = position_at(input->queue, 0), *entry = first;
    for (int64_t number = 1; entry && entry->note; number++) {
        row_release(entry->note);
        entry = position_at(input->queue, number);
        if (entry == first) break;
    }
    return !input->failure || fail(error, "%s", strerror(input->failure));
}
