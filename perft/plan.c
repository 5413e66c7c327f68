#include "perft/plan.h"

#include "perft/rules/hash.h"
#include "perft/rules/movegen.h"
#include "perft/setup.h"

#include <stdlib.h>

enum {
    ENOUGH_TASKS = PERFT_MAX_SHARDS,
    MIN_TASK_DEPTH = 3, /* a smaller task is not worth handing out */
};

static bool allocate_tasks(Plan *plan, size_t capacity) {
    plan->boards = calloc(capacity + 1, sizeof *plan->boards);
    plan->roots = calloc(capacity + 1, sizeof *plan->roots);
    return plan->boards && plan->roots;
}

static void add_task(Plan *plan, Board board, int root) {
    plan->boards[plan->size] = board;
    plan->roots[plan->size++] = (uint16_t)root;
}

static bool start_at_root(Plan *plan, const Position *root) {
    legal_moves(root, &plan->root_moves);
    if (!allocate_tasks(plan, (size_t)plan->root_moves.count)) return false;
    for (int i = 0; i < plan->root_moves.count; i++) {
        Position after;
        position_play(root, plan->root_moves.moves[i], &after);
        add_task(plan, board_from_position(&after), i);
    }
    return true;
}

static void add_children(Plan *plan, const Attacks *a, const Board *board, int root) {
    BoardMove moves[MAX_MOVES];
    MoveWindow list = {moves, MAX_MOVES, 0};
    list_moves(a, board, WHITE, &list);
    for (int i = 0; i < list.count; i++) add_task(plan, board_child(board, moves[i]), root);
}

static bool go_one_ply_deeper(Plan *plan, const Attacks *a) {
    Plan above = *plan;
    size_t children = 0;
    for (size_t i = 0; i < above.size; i++)
        children += (size_t)count_moves(a, &above.boards[i], WHITE);
    plan->size = 0;
    plan->depth--;
    bool allocated = allocate_tasks(plan, children);
    for (size_t i = 0; allocated && i < above.size; i++)
        add_children(plan, a, &above.boards[i], above.roots[i]);
    plan_free(&above);
    return allocated;
}

/* Neighbours are alike in size, so taking every n-th task makes even shards. */
static void keep_shard(Plan *plan, size_t shard, size_t shards) {
    size_t all = plan->size;
    plan->size = 0;
    for (size_t i = shard; i < all; i += shards) add_task(plan, plan->boards[i], plan->roots[i]);
}

bool plan_make(Plan *plan, const Attacks *a, const PerftRequest *request) {
    *plan = (Plan){.depth = request->depth - 1};
    if (!start_at_root(plan, &request->position)) return false;
    while (plan->size < ENOUGH_TASKS && plan->depth > MIN_TASK_DEPTH)
        if (!go_one_ply_deeper(plan, a)) return false;
    if (request->shards > 1) keep_shard(plan, (size_t)request->shard, (size_t)request->shards);
    return true;
}

void plan_free(Plan *plan) {
    free(plan->boards);
    free(plan->roots);
}

uint64_t plan_fingerprint(const Plan *plan) {
    uint64_t print = 0;
    for (size_t i = 0; i < plan->size; i++)
        print = mix_bits(print + plan->roots[i]) ^ board_key(&plan->boards[i], plan->depth).check;
    return print;
}

void tally_add(Tally *tally, const Plan *plan, PerftCount leaves) {
    PerftCount *sum = &tally->by_move[plan->roots[tally->finished++]];
    *sum = capped(*sum + leaves);
}
