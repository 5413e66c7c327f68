#include "engine/bulk/launch.h"

#include "engine/bulk/mate_line.h"
#include "engine/root/root.h"
#include "engine/search/board.h"

/* Leaves in the report how many lines were asked for: none when the game is over. */
static void write_study(Request *request, int most_lines, Study *study) {
    MoveList moves;
    legal_moves(&request->game->position, &moves);
    job_of_game(request->game, 1, &study->job);
    study->lines = request->report.line_count = min_int(most_lines, moves.count);
}

/* Beyond the depth of the search, the table's moves are not ones that the score rests on. */
static void read_line(Game game, const StudiedLine *found, ScoredLine *scored) {
    int trusted = score_is_mate(found->score) ? plies_to_mate(found->score) : found->depth;
    int length = min_int(min_int(found->length, MAX_STUDY_PLIES), trusted);
    Line *line = &scored->line;
    scored->score = found->score;
    scored->bound = BOUND_EXACT;
    for (line->length = 0; line->length < length;) {
        Move move = find_legal_move(&game.position, found->moves[line->length]);
        if (!move) break;
        line->moves[line->length++] = move;
        game_play(&game, move);
        if (game_outcome(&game) != OUTCOME_OPEN) break;
    }
}

/* A later line can come out better than an earlier one, so each is put in its place. */
static bool read_lines(Request *request, const StudiedLine *found, Error *error) {
    Report *report = &request->report;
    report->depth = MAX_DEPTH;
    for (int i = 0; i < report->line_count; i++) {
        int place = i;
        for (; place > 0 && request->lines[place - 1].score < found[i].score; place--)
            request->lines[place] = request->lines[place - 1];
        read_line(*request->game, &found[i], &request->lines[place]);
        if (!request->lines[place].line.length)
            return fail(error, "the device answered with a move that is not legal");
        report->depth = min_int(report->depth, found[i].depth);
        report->nodes += found[i].nodes;
    }
    report->device_nodes = report->nodes;
    return true;
}

static bool write_report(const WarpsConfig *config, Request *request, const StudiedLine *found,
                         Error *error) {
    Report *report = &request->report;
    if (!report->line_count) {
        int score = request->game->position.checkers ? mated_in(0) : SCORE_DRAW;
        request->lines[report->line_count++] = (ScoredLine){.score = score, .bound = BOUND_EXACT};
    } else if (!read_lines(request, found, error)) {
        return false;
    }
    for (int i = 0; i < report->line_count; i++) {
        complete_mate_line(config, request->game, &request->lines[i]);
        interpret_line(request->game, &request->lines[i]);
    }
    report->lines = request->lines;
    return true;
}

bool launch_answer(Warps *warps, int launch, RequestQueue *queue, RequestRange batch,
                   Error *error) {
    int lines = warps->config.lines, count = 0;
    for (int i = 0; i < batch.count; i++) {
        Request *request = request_at(queue, batch.first + i);
        if (request->game) write_study(request, lines, &warps->studies[launch][count++]);
    }
    if (count && !warps->run(warps, launch, count, error)) return false;
    const StudiedLine *found = warps->lines[launch];
    for (int i = 0; i < batch.count; i++) {
        Request *request = request_at(queue, batch.first + i);
        if (!request->game) continue;
        if (!write_report(&warps->config, request, found, error)) return false;
        found += lines;
    }
    return true;
}
