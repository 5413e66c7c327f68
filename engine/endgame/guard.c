#include "engine/endgame/guard.h"

#include <setjmp.h>
#include <signal.h>
#include <stddef.h>

static _Thread_local sigjmp_buf *volatile escape;
static struct sigaction earlier_segv, earlier_bus;

static void on_fault(int number) {
    if (escape) siglongjmp(*escape, 1);
    guard_remove();
    raise(number);
}

/* With SA_NODEFER there is no mask to restore, which would cost each run a system call. */
void guard_install(void) {
    struct sigaction action = {.sa_handler = on_fault, .sa_flags = SA_NODEFER};
    sigaction(SIGSEGV, &action, &earlier_segv);
    sigaction(SIGBUS, &action, &earlier_bus);
}

void guard_remove(void) {
    sigaction(SIGSEGV, &earlier_segv, NULL);
    sigaction(SIGBUS, &earlier_bus, NULL);
}

bool guard_run(void (*work)(void *argument), void *argument) {
    sigjmp_buf here;
    if (sigsetjmp(here, 0)) {
        escape = NULL;
        return false;
    }
    escape = &here;
    work(argument);
    escape = NULL;
    return true;
}
