#include "uci/console.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <string.h>

enum { LINE_SIZE = 2048 }; /* twice the longest `info` line */

static void write_line(FILE *file, const char *prefix, const char *line) {
    if (!file) return;
    fprintf(file, "%s%s\n", prefix, line);
    fflush(file);
}

void console_send(Console *console, const char *format, ...) {
    char line[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (char *letter = line; *letter; letter++)
        if (!isprint((unsigned char)*letter)) *letter = '?';

    pthread_mutex_lock(&console->lock);
    write_line(stdout, "", line);
    write_line(console->log, "<< ", line);
    pthread_mutex_unlock(&console->lock);
}

void console_error(Console *console, const char *reason) {
    console_send(console, "info string error: %s", reason);
}

void console_log_input(Console *console, const char *line) {
    pthread_mutex_lock(&console->lock);
    write_line(console->log, ">> ", line);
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
