/* One warp answers one question. */
#pragma once

#include "gpu/warp_seat.cuh"

/* `params` is shared memory for a copy of the question's, which every node reads. `samples` may
 * be NULL. */
WORKER void warp_answer(const Seats *seats, const Question *question, Answer *answer,
                        Record *samples, SearchParams *params, WarpMemory *shared,
                        LaneMemory *own) {
    FOR_TEAM (i, (int)(sizeof *params / 4))
        ((uint32_t *)params)[i] = ((const uint32_t *)&question->params)[i];
    team_sync();
    uint32_t seat = load_constant(&question->seat);
    Table table = seat_table(seats, seat, load_constant(&question->age));
    Search s = {};
    warp_board_begin(&s.board, seats->geometry, seats->networks + load_constant(&question->network),
                     shared, own);
    s.params = params;
    s.table = &table;
    s.samples = samples;
    s.histories = seats->histories + seat;
    if (table.age == 0) clear_tables(&s);
    Answer found = answer_question(&s, &question->job, load_constant(&question->nodes));
    if (team_leads()) *answer = found;
}
