/* Carrying out `go`: a search that ends in one `bestmove`, or a perft count. */
#include "engine/board/notation.h"
#include "engine/support/clock.h"
#include "perft/perft.h"
#include "uci/protocol/go_arguments.h"
#include "uci/protocol/session.h"
#include "uci/support/flags.h"

bool prepare_device(Session *session) {
    Error error;
    bool ready = engine_prepare(session->engine, &error);
    if (!ready) console_error(&session->console, error.text);
    return ready;
}

void answer_pings(Session *session, int count) {
    for (; count > 0; count--) console_send(&session->console, "readyok");
}

static bool ends_by_itself(const Go *go) {
    const Limits *limits = &go->limits;
    return !go->infinite &&
           (limits->depth != NO_LIMIT || limits->nodes != NO_LIMIT || limits->mate != NO_LIMIT ||
            limits->movetime_ms != NO_LIMIT || limits->clock_ms != NO_LIMIT);
}

/* A game clock has been running since `go` was sent, or since the search before it ended. Any
 * other search gets all of its time, however long the device took to start. */
static int64_t start_time(const Session *session, const Message *message, const Limits *limits) {
    if (limits->clock_ms == NO_LIMIT) return clock_microseconds();
    int64_t received = message->received_microseconds, idle = session->idle_since_microseconds;
    return received > idle ? received : idle;
}

/* NULL means that the search was refused. */
static void send_best_move(Session *session, const Line *line) {
    bool chess960 = session->settings.chess960;
    char best[MOVE_TEXT_SIZE], reply[MOVE_TEXT_SIZE];
    if (!line)
        console_send(&session->console, "bestmove 0000");
    else if (line->length == 0)
        console_send(&session->console, "bestmove (none)");
    else if (line->length == 1)
        console_send(&session->console, "bestmove %s", move_to_uci(line->moves[0], chess960, best));
    else
        console_send(&session->console, "bestmove %s ponder %s",
                     move_to_uci(line->moves[0], chess960, best),
                     move_to_uci(line->moves[1], chess960, reply));
}

static void search(Session *session, Message *message, Go *go) {
    bool possible = require_position(session) && prepare_device(session);
    go->limits.multipv = session->settings.multipv;
    go->limits.move_overhead_ms = session->settings.move_overhead_ms;
    go->limits.elo = session->settings.limit_strength ? session->settings.elo : FULL_STRENGTH;
    go->limits.seed = (uint64_t)clock_microseconds();
    go->limits.start_microseconds = start_time(session, message, &go->limits);
    if (!go->ponder) message->signals.pondering = false;

    answer_pings(session, inbox_begin_search(&session->inbox, ends_by_itself(go)));
    Report report = {0};
    if (possible)
        report = engine_search(session->engine, &session->game, &go->limits, &message->signals);
    inbox_end_search(&session->inbox, go->infinite);
    /* The search may have ended before `ponderhit`, and some clients read only what follows it. */
    if (possible && go->ponder) info_listener(session).on_report(session, &report);
    send_best_move(session, possible ? &report.lines[0].line : NULL);
}

static PerftOptions perft_options(Session *session, const Signals *signals) {
    const EngineConfig *config = &session->settings.engine;
    Listener listener = info_listener(session);
    return (PerftOptions){.device = perft_device(config->device),
                          .gpu_index = config->gpu_index,
                          .threads = config->threads,
                          .stop = &signals->stop,
                          .on_notice = listener.on_notice,
                          .context = listener.context};
}

static bool count_leaves(const Count *count, PerftResult *result, Error *error) {
    Session *session = count->session;
    int64_t depth = count->depth;
    if (depth < 0 || depth > PERFT_MAX_DEPTH)
        return fail(error, "the perft depth is not between 0 and %d", PERFT_MAX_DEPTH);
    PerftOptions options = perft_options(session, count->signals);
    Perft *perft = perft_open(&options);
    if (!perft) return fail(error, "out of memory");
    PerftRequest request = {.position = session->game.position, .depth = (int)depth};
    PerftStatus status = perft_count(perft, &request, result, error);
    perft_close(perft);
    if (status == PERFT_STOPPED) return fail(error, "the count was stopped");
    return status == PERFT_DONE;
}

static void perft(const Count *count) {
    Session *session = count->session;
    PerftResult result = {0};
    Error error;
    if (!count_leaves(count, &result, &error)) {
        console_error(&session->console, error.text);
        return;
    }
    char move[MOVE_TEXT_SIZE], leaves[PERFT_COUNT_SIZE];
    for (int i = 0; i < result.moves.count; i++)
        console_send(&session->console, "%s: %s",
                     move_to_uci(result.moves.moves[i], session->settings.chess960, move),
                     perft_count_text(result.by_move[i], leaves));
    console_send(&session->console, "%s", "");
    console_send(&session->console, "Nodes searched: %s", perft_count_text(result.nodes, leaves));
}

void uci_go(Session *session, Message *message) {
    session->in_go = true;
    send_held_notices(session);
    const Position *position = session->position_rejected ? NULL : &session->game.position;
    Go go = read_go_arguments(message->arguments, position, &session->console);
    if (position && go.perft_depth != NO_LIMIT)
        run_interruptibly((Count){perft, session, &message->signals, go.perft_depth});
    else
        search(session, message, &go);
    session->in_go = false;
    session->idle_since_microseconds = clock_microseconds();
}
