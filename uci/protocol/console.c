#include "uci/protocol/console.h"

#include "uci/support/text.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

enum { LINE_SIZE = 2048 }; /* twice the longest `info` line */

static bool write_line(FILE *file, const char *prefix, const char *line) {
    return fprintf(file, "%s%s\n", prefix, line) >= 0 && fflush(file) == 0;
}

/* A full disk ends the log, not the game. */
static void log_line(Console *console, const char *prefix, const char *line) {
    if (!console->log || write_line(console->log, prefix, line)) return;
    write_line(stdout, "info string warning: logging has stopped: ", strerror(errno));
    fclose(console->log);
    console->log = NULL;
}

void console_send(Console *console, const char *format, ...) {
    char line[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    mask_unprintable(line);

    pthread_mutex_lock(&console->lock);
    write_line(stdout, "", line);
    log_line(console, "<< ", line);
    pthread_mutex_unlock(&console->lock);
}

void console_error(Console *console, const char *reason) {
    console_send(console, "info string error: %s", reason);
}

void console_log_input(Console *console, const char *line) {
    pthread_mutex_lock(&console->lock);
    log_line(console, ">> ", line);
    pthread_mutex_unlock(&console->lock);
}

bool console_set_log(Console *console, const char *path, Error *error) {
    FILE *log = path ? fopen(path, "a") : NULL;
    if (path && !log) return fail(error, "cannot write to %.160s: %s", path, strerror(errno));
    pthread_mutex_lock(&console->lock);
    if (console->log) fclose(console->log);
    console->log = log;
    pthread_mutex_unlock(&console->lock);
    return true;
}
