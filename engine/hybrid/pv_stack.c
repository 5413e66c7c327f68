#include "engine/hybrid/pv_stack.h"

enum {
    GUESS_SLACK = 3, /* how far under a guessed alpha siblings are aimed */
    NO_HEIGHT = -1,
};

/* The node that the branch's planned search begins with. */
static void branch_child(const PvContext *context, const PvNode *node, const Branch *branch,
                         GameState *state, Frame *child) {
    Move move = frame_board_move(&branch->plan);
    if (move)
        game_state_play(&node->state, move, state);
    else
        *state = node->state;
    frame_open_child(context->searcher->search.params, &branch->plan, child);
}

static void post(PvStack *stack, PvContext *context, int height, int index) {
    PvNode *node = &stack->nodes[height];
    Branch *branch = &node->branches[index];
    GameState state;
    Frame child;
    branch_child(context, node, branch, &state, &child);
    bool urgent = branch->state == BRANCH_SCOUTED;
    branch->slot = channel_post(context->channel, &state, &child);
    branch->state = branch->slot == NO_SLOT ? BRANCH_WAITING : BRANCH_SCOUTING;
    if (branch->slot == NO_SLOT) {
        context->starved = true;
        return;
    }
    context->owners[branch->slot] = (JobOwner){stack, (uint16_t)height, (uint16_t)index};
    if (child.test) return; /* nothing waits for it */
    host_jobs_offer(context->host_jobs,
                    (PendingJob){channel_job_in(context->channel, branch->slot),
                                 (int16_t)stack->search.deepening.depth, (int16_t)child.depth,
                                 (int16_t)height, urgent});
}

static void plan_branch(PvContext *context, PvNode *node, int index, int alpha) {
    Branch *branch = &node->branches[index];
    branch->plan = node->frame;
    branch->plan.alpha = alpha;
    branch->plan.move = branch->move;
    branch->plan.tried = (unsigned)index + 1;
    step_plan_move(&context->searcher->search, &branch->plan);
}

/* What the node's alpha will be once its first move is done, as far as anyone knows. */
static int expected_alpha(const PvNode *node) {
    const Frame *f = &node->frame;
    return node->first_done ? f->alpha : clamp_int(node->guess, f->alpha, f->beta - 1);
}

/* Mates are told apart exactly. */
static int tolerance(const PvNode *node) {
    return score_is_decided(expected_alpha(node)) ? 0 : node->tolerance;
}

/* The score that a sibling must pass to be searched with the full window. */
static int contender_bar(const PvNode *node) {
    return min_int(expected_alpha(node) + tolerance(node), node->frame.beta - 1);
}

/* Aimed a little low, so that the result still counts if alpha turns out lower than expected. */
static int sibling_bar(const PvNode *node) {
    int bar = contender_bar(node);
    return node->first_done ? bar : max_int(bar - GUESS_SLACK, node->frame.alpha);
}

/* Would an upper bound this high leave it open whether the move is a contender? */
static bool is_aimed_too_high(const PvNode *node, int bound) {
    return bound > contender_bar(node) + tolerance(node);
}

/* Has alpha caught up with this lower bound? */
static bool is_overtaken(const PvNode *node, int bound) {
    return bound <= min_int(expected_alpha(node) + tolerance(node) / 2, sibling_bar(node));
}

static void merge_bounds(PvNode *node, Bounds of_move) {
    node->bounds.lower = max_int(node->bounds.lower, of_move.lower);
    node->bounds.upper = max_int(node->bounds.upper, of_move.upper);
}

/* A result counts only if its bound decides the present window; otherwise the move goes again. */
static void review_branch(PvContext *context, PvNode *node, Branch *branch) {
    if (branch->state == BRANCH_SCOUTING && is_aimed_too_high(node, branch->plan.alpha)) {
        channel_cancel(context->channel, branch->slot);
        branch->state = BRANCH_WAITING;
    }
    if (branch->state != BRANCH_SCOUTED) return;
    bool failed_high = branch->score > branch->plan.alpha;
    if (failed_high ? is_overtaken(node, branch->score) : is_aimed_too_high(node, branch->score)) {
        branch->state = BRANCH_WAITING;
    } else if (!failed_high && node->first_done) {
        merge_bounds(node, (Bounds){-SCORE_INFINITE, branch->score});
        merge_score(&node->frame, min_int(branch->score, node->frame.alpha));
        branch->state = BRANCH_SETTLED;
    }
}

/* Posts a job for each later move that needs one. Extra jobs that guess at a re-search or at a
 * lower alpha, or that deepen a move which failed low, reach a depth no sooner. */
static void scout_siblings(PvStack *stack, PvContext *context, int height) {
    PvNode *node = &stack->nodes[height];
    bool may_guess = node->guess != SCORE_NONE && node->frame.depth <= context->guess_depth;
    if (!node->first_done && !may_guess) return;
    for (int i = 1; i < node->branch_count; i++) {
        review_branch(context, node, &node->branches[i]);
        if (node->branches[i].state != BRANCH_WAITING) continue;
        plan_branch(context, node, i, sibling_bar(node));
        post(stack, context, height, i);
    }
    channel_flush(context->channel);
}

/* A new best score is the best guess for every node above as well. Re-aiming all their siblings
 * now spares each node from finding out in turn that its own were aimed wrong. */
static void spread_guess(PvStack *stack, PvContext *context, int height) {
    int guess = stack->nodes[height].frame.best;
    while (height-- > 0 && !stack->nodes[height].first_done) {
        guess = stack->nodes[height].guess = -guess;
        scout_siblings(stack, context, height);
    }
}

static void take_score(PvStack *stack, PvContext *context, int height, int score,
                       const Line *rest) {
    PvNode *node = &stack->nodes[height];
    node->first_done = true;
    node->child_open = false;
    bool improves = score > node->frame.best, raises_alpha = merge_score(&node->frame, score);
    if (improves) spread_guess(stack, context, height);
    if (!raises_alpha) return;
    line_prepend(&node->line, node->frame.move, rest);
    if (height == 0) root_search_note_progress(&stack->search, context->root, score, &node->line);
}

/* Hands the score of the node at `height` to its parent. Returns the height to advance next. */
static int return_to_parent(PvStack *stack, PvContext *context, int height, int score,
                            Bounds bounds, const Line *line) {
    if (height > 0) {
        merge_bounds(&stack->nodes[height - 1], (Bounds){-bounds.upper, -bounds.lower});
        take_score(stack, context, height - 1, -score, line);
        return height - 1;
    }
    stack->state = STACK_FINISHED;
    stack->score = score;
    stack->line = *line;
    return NO_HEIGHT;
}

/* No move is pruned: a hopeless one costs the device next to nothing. A root may come with its
 * first move done. */
static void list_branches(Search *s, PvNode *node) {
    Frame *f = board_frame(&s->board);
    node->branch_count = 0;
    node->first_done = f->tried > 0;
    if (node->first_done)
        node->branches[node->branch_count++] =
            (Branch){.state = BRANCH_SETTLED, .move = *team_word(board_tried(&s->board), 0)};
    while (pick_move(s, f))
        node->branches[node->branch_count++] = (Branch){.state = BRANCH_WAITING, .move = f->move};
    node->branches[node->branch_count].state = BRANCH_WAITING;
}

/* A bound in the table only corrects what the parent expects. */
static int guess_of(const Frame *f, int expected) {
    if (!f->table_bound) return expected;
    bool overrules =
        expected == SCORE_NONE || bound_decides(f->table_bound, f->table_score, expected);
    return overrules ? f->table_score : expected;
}

static void push_node(PvStack *stack, PvContext *context, int guess) {
    Search *s = &context->searcher->search;
    PvNode *node = &stack->nodes[stack->height++];
    list_branches(s, node);
    node->frame = *board_frame(&s->board);
    /* The table has the score of the root's best move, which says little of a later line. */
    bool is_later_line = node->frame.ply == 0 && stack->search.line_index > 0;
    node->guess = is_later_line ? guess : guess_of(&node->frame, guess);
    /* Ties keep a stored bound under the score, which is what a singular test is to measure from.
     */
    if (node->frame.table_bound == BOUND_LOWER) node->frame.table_score = node->guess;
    node->bounds = (Bounds){-SCORE_INFINITE, node->frame.best}; /* of moves that were skipped */
    node->child_open = false;
    node->tolerance = node->frame.ply > 0 ? context->tie_margin / node->frame.depth : 0;
    node->line.length = 0;
    board_game_state(&s->board, &node->state);
}

/* Of a search that called no move a tie. */
static Bounds bounds_of_score(Window window, int score) {
    return (Bounds){score > window.alpha ? score : -SCORE_INFINITE,
                    score < window.beta ? score : SCORE_INFINITE};
}

/* Enters the node on the searcher's board, as the next of the stack. Returns the height to advance
 * next. */
static int enter_node(PvStack *stack, PvContext *context, int guess) {
    Search *s = &context->searcher->search;
    Window window = {.alpha = board_frame(&s->board)->alpha, .beta = board_frame(&s->board)->beta};
    s->serial_depth = context->leaf_depth;
    Phase phase = search_within_limits(context->searcher, context->root, NO_LIMIT);
    s->serial_depth = NEVER_SPLIT;
    if (phase == PHASE_RETURN)
        return return_to_parent(stack, context, stack->height, s->score,
                                bounds_of_score(window, s->score),
                                &searcher_first_level(context->searcher)->line);
    if (phase == PHASE_ENTER) {
        context->cut_short = true;
        return NO_HEIGHT;
    }
    push_node(stack, context, guess);
    return stack->height - 1;
}

/* Searches a move of the top node with the full window. */
static int open_child(PvStack *stack, PvContext *context, int index) {
    PvNode *node = &stack->nodes[stack->height - 1];
    Branch *branch = &node->branches[index];
    int guess = index > 0 ? branch->score : node->guess;
    branch->plan.alpha = node->frame.alpha;
    plan_full_window(&branch->plan);
    branch->state = BRANCH_SETTLED;
    node->frame.move = branch->move;
    node->frame.tried = branch->plan.tried;
    node->child_open = true;

    GameState state;
    Frame child;
    branch_child(context, node, branch, &state, &child);
    board_start(&context->searcher->search.board, &state, &child);
    return enter_node(stack, context, guess == SCORE_NONE ? guess : -guess);
}

static SingularVerdict *verdict_on(PvContext *context, const PvNode *node) {
    return &context->verdicts[node->state.position.key % VERDICTS];
}

static Key verdict_key(const PvNode *node) {
    return node->state.position.key ^ node->branches[0].move;
}

/* To wait for a singular test at each node would put them all on the critical path. The first move
 * goes by the verdict of the last test instead, while a new one runs for next time. */
static int start_first_move(PvStack *stack, PvContext *context, int height) {
    PvNode *node = &stack->nodes[height];
    Branch *first = &node->branches[0], *test = &node->branches[node->branch_count];
    plan_branch(context, node, 0, node->frame.alpha);
    if (first->plan.child_test) {
        *test = *first;
        post(stack, context, height, node->branch_count);
        const SingularVerdict *verdict = verdict_on(context, node);
        plan_after_singular_test(&first->plan,
                                 verdict->key == verdict_key(node) ? verdict->extension : 0);
    }
    return open_child(stack, context, 0);
}

static void pop_nodes(PvStack *stack, PvContext *context, int new_height) {
    while (stack->height > new_height) {
        const PvNode *node = &stack->nodes[--stack->height];
        for (int i = 0; i <= node->branch_count; i++)
            if (node->branches[i].state == BRANCH_SCOUTING)
                channel_cancel(context->channel, node->branches[i].slot);
    }
}

/* The table gets what was proved, which after a tie is less than the score claims. */
static void store_bounds(Search *s, const Frame *f, Bounds bounds) {
    if (bounds.lower == bounds.upper)
        store_result(s, f, bounds.lower, BOUND_EXACT);
    else if (f->raised_alpha)
        store_result(s, f, bounds.lower, BOUND_LOWER);
    else
        store_result(s, f, bounds.upper, BOUND_UPPER);
}

static int close_node(PvStack *stack, PvContext *context, int height) {
    PvNode *node = &stack->nodes[height];
    Search *s = &context->searcher->search;
    pop_nodes(stack, context, height);
    board_start(&s->board, &node->state, &node->frame);
    for (int i = 0; i < node->branch_count; i++)
        team_word_set(board_tried(&s->board), i, node->branches[i].move);
    Frame *f = board_frame(&s->board);
    bool game_is_over = f->best == -SCORE_INFINITE;
    conclude(s, f);
    if (game_is_over)
        node->bounds = (Bounds){f->best, f->best};
    else if (f->best >= f->beta)
        node->bounds.upper = SCORE_INFINITE;
    store_bounds(s, f, node->bounds);
    return return_to_parent(stack, context, height, f->best, node->bounds, &node->line);
}

/* The scouted move with the best claim to beat alpha, or zero. */
static int best_contender(const PvNode *node) {
    int best = 0;
    for (int i = 1; i < node->branch_count; i++)
        if (node->branches[i].state == BRANCH_SCOUTED &&
            (!best || node->branches[i].score > node->branches[best].score))
            best = i;
    return best;
}

static bool all_settled(const PvNode *node) {
    for (int i = 0; i < node->branch_count; i++)
        if (node->branches[i].state != BRANCH_SETTLED) return false;
    return !node->child_open;
}

static int cut_off_by_scout(PvStack *stack, PvContext *context, int height, int index) {
    static const Line no_line;
    PvNode *node = &stack->nodes[height];
    node->frame.move = node->branches[index].move;
    node->frame.tried = (unsigned)index + 1;
    merge_bounds(node, (Bounds){node->branches[index].score, SCORE_INFINITE});
    take_score(stack, context, height, node->branches[index].score, &no_line);
    return close_node(stack, context, height);
}

/* Does whatever the node can do now. Returns the height to advance next. */
static int advance_node(PvStack *stack, PvContext *context, int height) {
    PvNode *node = &stack->nodes[height];
    if (node->frame.best >= node->frame.beta || !node->branch_count)
        return close_node(stack, context, height);
    scout_siblings(stack, context, height);
    if (!node->first_done)
        return node->child_open ? NO_HEIGHT : start_first_move(stack, context, height);

    int contender = best_contender(node);
    if (contender && node->branches[contender].score >= node->frame.beta)
        return cut_off_by_scout(stack, context, height, contender);
    if (contender && !node->child_open) return open_child(stack, context, contender);
    return all_settled(node) ? close_node(stack, context, height) : NO_HEIGHT;
}

static void advance_from(PvStack *stack, PvContext *context, int height) {
    while (height != NO_HEIGHT) height = advance_node(stack, context, height);
}

void pv_stack_start(PvStack *stack, PvContext *context) {
    const Root *root = context->root;
    stack->height = 0;
    stack->state = STACK_SEARCHING;
    root_search_start_board(&stack->search, root, &context->searcher->search.board);
    advance_from(stack, context, enter_node(stack, context, stack->search.expected_score));
}

void pv_stack_merge(PvContext *context, int slot, int score) {
    JobOwner owner = context->owners[slot];
    PvNode *node = &owner.stack->nodes[owner.height];
    Branch *branch = &node->branches[owner.branch];
    branch->score = -score;
    branch->state = BRANCH_SCOUTED;
    if (owner.branch == node->branch_count) {
        const SearchParams *params = context->searcher->search.params;
        *verdict_on(context, node) =
            (SingularVerdict){verdict_key(node), singular_extension(params, &branch->plan, score)};
        return;
    }
    if (branch->score > branch->plan.alpha && plan_full_depth(&branch->plan)) {
        /* Alpha may have overtaken the score meanwhile, and then the reduced search goes again. */
        bool overtaken = is_overtaken(node, branch->score);
        branch->plan.alpha = sibling_bar(node);
        if (overtaken)
            branch->state = BRANCH_WAITING;
        else
            post(owner.stack, context, owner.height, owner.branch);
    }
    advance_from(owner.stack, context, owner.height);
}

void pv_stack_feed(PvStack *stack, PvContext *context) {
    for (int height = 0; height < stack->height; height++) scout_siblings(stack, context, height);
}

void pv_stack_note_current_move(const PvStack *stack, Root *root) {
    if (!stack->height) return;
    const PvNode *node = &stack->nodes[0];
    int index = node->child_open ? (int)node->frame.tried - 1 : 0;
    while (!node->child_open && index < node->branch_count &&
           node->branches[index].state == BRANCH_SETTLED)
        index++;
    if (index < node->branch_count)
        root_search_note_current_move(&stack->search, root, node->branches[index].move, index + 1);
}

void pv_stack_abandon(PvStack *stack, PvContext *context) {
    pop_nodes(stack, context, 0);
    stack->state = STACK_IDLE;
}
