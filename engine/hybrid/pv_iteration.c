#include "engine/hybrid/pv_iteration.h"

#include "engine/support/memory.h"

#include <stdlib.h>

/* A stack is not cleared, since a search writes each node before it reads it and uses few. */
void pv_iteration_prepare(PvIteration *pv, int line_count) {
    int wanted = min_int(line_count, MOST_LINES_AT_ONCE);
    pv->iteration.depth = 0;
    pv->stacks[0] = &pv->first_stack;
    for (pv->stack_count = 0; pv->stack_count < wanted; pv->stack_count++) {
        PvStack **stack = &pv->stacks[pv->stack_count];
        if (!*stack) *stack = allocate_aligned(sizeof **stack);
        if (!*stack) return;
        (*stack)->state = STACK_IDLE;
        (*stack)->height = 0;
    }
}

void pv_iteration_release(PvIteration *pv) {
    for (int i = 1; i < MOST_LINES_AT_ONCE; i++) free(pv->stacks[i]);
}

static const SearchParams *params_of(const PvContext *context) {
    return context->searcher->search.params;
}

static void start_due_searches(PvIteration *pv, PvContext *context) {
    for (int i = 0; i < pv->stack_count; i++) {
        PvStack *stack = pv->stacks[i];
        if (stack->state != STACK_IDLE) continue;
        if (!iteration_next_search(&pv->iteration, context->root, params_of(context),
                                   &stack->search))
            return;
        pv_stack_start(stack, context);
    }
}

void pv_iteration_start(PvIteration *pv, PvContext *context, int depth) {
    iteration_begin(&pv->iteration, context->root, depth);
    start_due_searches(pv, context);
}

void pv_iteration_restart_outdated(PvIteration *pv, PvContext *context) {
    for (int i = 0; i < pv->stack_count; i++) {
        PvStack *stack = pv->stacks[i];
        if (stack->state == STACK_IDLE || !root_search_is_outdated(&stack->search, context->root))
            continue;
        pv_stack_abandon(stack, context);
        root_search_aim(&stack->search, context->root, params_of(context), pv->iteration.depth);
        pv_stack_start(stack, context);
    }
}

/* False if the stack's search goes on, with another window. */
static bool take_result(PvIteration *pv, PvContext *context, PvStack *stack) {
    if (!root_search_absorb(&stack->search, context->root, params_of(context), stack->score,
                            &stack->line)) {
        pv_stack_start(stack, context);
        return false;
    }
    iteration_take_result(&pv->iteration, &stack->search, stack->score, &stack->line);
    stack->state = STACK_IDLE;
    return true;
}

bool pv_iteration_advance(PvIteration *pv, PvContext *context) {
    bool has_news = false;
    for (int i = 0; i < pv->stack_count; i++)
        if (pv->stacks[i]->state == STACK_FINISHED)
            has_news |= take_result(pv, context, pv->stacks[i]);
    if (!has_news) return false;
    start_due_searches(pv, context);
    return iteration_is_complete(&pv->iteration);
}

void pv_iteration_feed(PvIteration *pv, PvContext *context) {
    for (int i = 0; i < pv->stack_count && !context->starved; i++)
        pv_stack_feed(pv->stacks[i], context);
}

void pv_iteration_note_current_move(const PvIteration *pv, Root *root) {
    const PvStack *first = NULL;
    for (int i = 0; i < pv->stack_count; i++) {
        const PvStack *stack = pv->stacks[i];
        if (stack->height && (!first || stack->search.line_index < first->search.line_index))
            first = stack;
    }
    if (first) pv_stack_note_current_move(first, root);
}

void pv_iteration_abandon(PvIteration *pv, PvContext *context) {
    for (int i = 0; i < pv->stack_count; i++) pv_stack_abandon(pv->stacks[i], context);
    pv->iteration.depth = 0;
}
