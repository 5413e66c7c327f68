/* Lets `isready` and `quit` through to `go perft` and `bench`, which have no clock to end them. */
#include "uci/protocol/session.h"

#include "engine/support/pool.h"

#include <poll.h>
#include <unistd.h>

/* Until then commands keep their order, so what follows a short count comes after its result. */
enum { ORDERED_MICROSECONDS = 250000 };

static void run_count(void *argument) {
    const Count *count = argument;
    count->run(count);
}

/* A file, or a pipe that its writer has closed, is a script: its `quit` is meant for the end. */
static bool input_is_script(void) {
    return poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) > 0;
}

void run_interruptibly(Count count) {
    Session *session = count.session;
    Pool pool = {0};
    if (pool_start(&pool, run_count, &count) != 0) {
        console_error(&session->console, "cannot start a thread");
    } else if (!pool_wait_for(&pool, ORDERED_MICROSECONDS)) {
        answer_pings(session, inbox_begin_count(&session->inbox, input_is_script()));
        pool_wait(&pool);
        inbox_end_count(&session->inbox);
    }
    pool_release(&pool);
}
