#include "uci/perft/suite.h"

#include "engine/board/fen.h"
#include "uci/support/flags.h"
#include "uci/support/freeform.h"
#include "uci/support/lines.h"
#include "uci/support/messages.h"
#include "uci/support/process.h"
#include "uci/support/text.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

typedef struct SuiteLine {
    Position position;
    bool given[PERFT_MAX_DEPTH + 1];
    PerftCount expected[PERFT_MAX_DEPTH + 1];
} SuiteLine;

typedef struct Suite {
    PerftCommand *command;
    const char *name;
    int max_depth;
    bool past_title;
    int64_t unread; /* bytes */
    int64_t line_number, right, wrong, rejected;
} Suite;

static bool parse_count(char *field, SuiteLine *line, Error *error) {
    const char *label = next_word(&field), *digits = next_word(&field), *rest = next_word(&field);
    int64_t depth = 0;
    PerftCount count = 0;
    if (toupper((unsigned char)label[0]) != 'D' ||
        !parse_integer(label + 1, 0, PERFT_MAX_DEPTH, &depth, error))
        return fail(error, "'%.40s' is not a depth from D0 to D%d", label, PERFT_MAX_DEPTH);
    if (!digits) return fail(error, "%.40s has no count", label);
    if (!perft_count_parse(digits, &count)) return fail(error, "'%.40s' is not a count", digits);
    if (rest) return fail(error, "unexpected text after a count: '%.40s'", rest);
    if (line->given[depth] && line->expected[depth] != count)
        return fail(error, "%.40s has two different counts", label);
    line->given[depth] = true;
    line->expected[depth] = count;
    return true;
}

/* Like `fen_parse`, this may leave a warning in `message` when it succeeds. */
static bool parse_line(char *text, bool chess960, SuiteLine *line, Error *message) {
    if (!fen_parse(extract_fen(strsep(&text, ";")).text, chess960, &line->position, message))
        return false;
    int counts = 0;
    while (text) {
        char *field = trim(strsep(&text, ";"));
        if (!*field || starts_with(field, "id ")) continue;
        if (!parse_count(field, line, message)) return false;
        counts++;
    }
    return counts > 0 || fail(message, "the line has no count like ';D1 20'");
}

static void reject_line(Suite *suite, const char *reason) {
    suite->rejected++;
    complain("%s:%" PRId64 ": %s", suite->name, suite->line_number, reason);
    if (!suite->command->jsonl) return;
    json_t *json = json_pack("{sI ss}", "line", (json_int_t)suite->line_number, "error", reason);
    json_dumpf(json, stdout, JSON_COMPACT);
    putchar('\n');
    json_decref(json);
}

static void report_count(Suite *suite, const PerftRequest *request, PerftCount expected,
                         const PerftResult *result) {
    bool is_right = result->nodes == expected;
    *(is_right ? &suite->right : &suite->wrong) += 1;
    char fen[FEN_SIZE], found[PERFT_COUNT_SIZE], wanted[PERFT_COUNT_SIZE];
    fen_format(&request->position, suite->command->chess960, fen);
    perft_count_text(result->nodes, found);
    perft_count_text(expected, wanted);
    if (suite->command->jsonl)
        printf("{\"line\":%" PRId64 ",\"fen\":\"%s\",\"depth\":%d,\"expected\":%s,\"nodes\":%s,"
               "\"ok\":%s,\"seconds\":%.6f,\"device\":\"%s\"}\n",
               suite->line_number, fen, request->depth, wanted, found, is_right ? "true" : "false",
               result->seconds, perft_device_name(result->device));
    else if (!is_right)
        printf("line %" PRId64 ", depth %d: expected %s, counted %s in %s\n", suite->line_number,
               request->depth, wanted, found, fen);
    fflush(stdout);
}

/* Without its number, its comment, and a spreadsheet's quotes and separators. */
static char *tidy_line(char *text) {
    undo_typography(text);
    for (char *quote = text; (quote = strchr(quote, '"'));) *quote = ' ';
    for (char *gap = text; (gap = strpbrk(gap, ",\t")); gap++)
        if (fnmatch("D[0-9]*", gap + 1 + (gap[1] == ' '), 0) == 0) *gap = ';';
    text = trim(text);
    if (begins_with_board(text + list_marker_length(text))) text += list_marker_length(text);
    text[strcspn(text, "#")] = '\0';
    return trim(text);
}

/* False when the device has failed, which ends the suite. */
static bool check_line(Suite *suite, char *text) {
    text = tidy_line(text);
    if (is_filler_line(text) || is_totals_line(text)) return true;
    suite->past_title |= resembles_position(text) || fnmatch("*;*[Dd][0-9]* [0-9]*", text, 0) == 0;
    if (!suite->past_title) return true;
    SuiteLine line = {0};
    Error message;
    bool accepted = parse_line(text, suite->command->chess960, &line, &message);
    mask_unprintable(message.text);
    if (!accepted) {
        reject_line(suite, message.text);
        return true;
    }
    if (message.text[0])
        complain("%s:%" PRId64 ": %s", suite->name, suite->line_number, message.text);
    for (int depth = 0; depth <= suite->max_depth; depth++) {
        if (!line.given[depth]) continue;
        PerftRequest request = {.position = line.position, .depth = depth};
        PerftResult result;
        ExitStatus status = run_perft(suite->command, &request, &result);
        if (status == STATUS_NO_DEVICE) return false;
        if (status == STATUS_DONE)
            report_count(suite, &request, line.expected[depth], &result);
        else
            reject_line(suite, "the position could not be counted");
    }
    return true;
}

/* A byte at a time, so that a line from a pipe is checked as soon as it is whole. */
static LineResult read_line(Suite *suite, FILE *file, Lines *lines, Error *error) {
    LineResult result = LINE_NONE;
    for (bool last = false; result == LINE_NONE && !last;) {
        int next = suite->unread-- > 0 ? getc(file) : EOF;
        uint8_t byte = (uint8_t)next;
        last = next == EOF;
        result = lines_next(lines, &(Bytes){&byte, last ? &byte : &byte + 1, last}, error);
    }
    return result;
}

/* False when the device has failed. Output that cannot be written ends the suite too. */
static bool check_lines(Suite *suite, FILE *file) {
    Lines lines = {0};
    Error error;
    bool device_works = true;
    for (LineResult result; device_works && !ferror(stdout) &&
                            (result = read_line(suite, file, &lines, &error)) != LINE_NONE;) {
        suite->line_number = lines.number;
        if (result != LINE_READ) reject_line(suite, error.text);
        if (result == LINE_NOT_TEXT) break;
        if (result == LINE_READ) device_works = check_line(suite, lines.text);
    }
    lines_close(&lines);
    return device_works;
}

static ExitStatus check_file(Suite *suite, FILE *file) {
    if (refuse_own_output(fileno(file), suite->name)) return STATUS_REJECTED;
    suite->unread = bytes_before_own_output(fileno(file));
    if (!check_lines(suite, file)) return STATUS_NO_DEVICE;
    if (ferror(file)) {
        complain("cannot read %s: %s", suite->name, strerror(errno));
        return STATUS_REJECTED;
    }
    fprintf(suite->command->jsonl ? stderr : stdout,
            "%" PRId64 " right, %" PRId64 " wrong, %" PRId64 " rejected\n", suite->right,
            suite->wrong, suite->rejected);
    if (suite->wrong || suite->rejected) return STATUS_REJECTED;
    if (!suite->right) complain("%s has no count to check", suite->name);
    return suite->right ? STATUS_DONE : STATUS_REJECTED;
}

ExitStatus check_perft_suite(PerftCommand *command, const char *path, int max_depth) {
    bool is_stdin = strcmp(path, "-") == 0;
    FILE *file = is_stdin ? stdin : fopen(path, "r");
    if (!file) {
        complain("cannot read %s: %s", path, strerror(errno));
        return STATUS_REJECTED;
    }
    Suite suite = {
        .command = command, .name = is_stdin ? "standard input" : path, .max_depth = max_depth};
    ExitStatus status = check_file(&suite, file);
    if (!is_stdin) fclose(file);
    return status;
}
