#include "uci/support/process.h"

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static atomic_bool interrupted;

static void note_interruption(int number) {
    (void)number;
    interrupted = true;
}

const atomic_bool *catch_interruptions(void) {
    struct sigaction action = {.sa_handler = note_interruption,
                               .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    return &interrupted;
}

bool is_same_file(int first, int second) {
    struct stat a, b;
    return fstat(first, &a) == 0 && fstat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino && (S_ISREG(a.st_mode) || S_ISFIFO(a.st_mode));
}

bool refuse_own_output(int input, const char *name) {
    bool gets_results = is_same_file(input, STDOUT_FILENO);
    bool gets_messages = is_same_file(input, STDERR_FILENO);
    if (gets_results != gets_messages)
        fprintf(gets_results ? stderr : stdout,
                "rookery: %s: the input is also the output; write to another file\n", name);
    return gets_results || gets_messages;
}

int64_t bytes_before_own_output(int input) {
    struct stat status;
    if (fstat(input, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size) return INT64_MAX;
    return status.st_size - lseek(input, 0, SEEK_CUR);
}
