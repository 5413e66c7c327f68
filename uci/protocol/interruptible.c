/* Lets `isready` and `quit` through to `go perft` and `bench`, which have no clock to end them. */
#include "uci/protocol/session.h"

#include <poll.h>
#include <time.h>
#include <unistd.h>

/* Until then commands keep their order, so what follows a short count comes after its result. */
enum { ORDERED_NANOSECONDS = 250000000, NANOSECONDS_PER_SECOND = 1000000000 };

static void *run_count(void *argument) {
    const Count *count = argument;
    count->run(count);
    return NULL;
}

static bool ends_soon(pthread_t thread) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    long nanoseconds = now.tv_nsec + ORDERED_NANOSECONDS;
    struct timespec until = {now.tv_sec + nanoseconds / NANOSECONDS_PER_SECOND,
                             nanoseconds % NANOSECONDS_PER_SECOND};
    return pthread_timedjoin_np(thread, NULL, &until) == 0;
}

/* A file, or a pipe that its writer has closed, is a script: its `quit` is meant for the end. */
static bool input_is_script(void) {
    return poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) > 0;
}

void run_interruptibly(Count count) {
    Session *session = count.session;
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_count, &count) != 0) {
        console_error(&session->console, "cannot start a thread");
        return;
    }
    if (ends_soon(thread)) return;
    answer_pings(session, inbox_begin_count(&session->inbox, input_is_script()));
    pthread_join(thread, NULL);
    inbox_end_count(&session->inbox);
}
