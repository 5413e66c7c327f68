/* One warp carries out one study. */
#pragma once

#include "engine/solo/study_search.h"
#include "gpu/warp_seat.cuh"

/* Tables for as many warps as the card holds at once, however many studies are waiting. */
struct StudySetup {
    SearchParams params;
    StudyLimits limits;
    int lines; /* of room for each study */
    Seats seats;
    uint32_t *taken; /* by seat */
    uint32_t seat_count;
    const uint64_t *cancelled;
};

/* Lanes look at a seat each. Whoever holds a seat is running, so the wait for one ends. */
WORKER uint32_t take_seat(const StudySetup *setup, uint32_t first) {
    for (;; first = (first + TEAM_SIZE) % setup->seat_count) {
        uint32_t own = (first + (uint32_t)team_lane()) % setup->seat_count;
        uint32_t vacant = lanes_ballot(word_load(&setup->taken[own]) == 0);
        if (!vacant) continue;
        uint32_t seat = (first + (uint32_t)highest_bit32(vacant)) % setup->seat_count;
        if (team_follow(team_leads() ? word_claim(&setup->taken[seat], 1) : 0)) return seat;
    }
}

/* No write of this warp may land after the next one has cleared the tables. */
WORKER void leave_seat(const StudySetup *setup, uint32_t seat) {
    team_publish();
    team_sync();
    if (team_leads()) word_store(&setup->taken[seat], 0);
}

template <bool SEVERAL_LINES>
WORKER void warp_study(const StudySetup *setup, uint32_t index, const Study *studies,
                       StudiedLine *lines, Notebook *notebook, WarpMemory *shared,
                       LaneMemory *own) {
    if (is_cancelled(setup->cancelled)) return;
    const Seats *seats = &setup->seats;
    uint32_t seat = take_seat(setup, index * TEAM_SIZE);
    Table table = seat_table(seats, seat, 0);
    Search s = {};
    warp_board_begin(&s.board, seats->geometry, seats->networks, shared, own);
    s.params = &setup->params;
    s.table = &table;
    s.histories = seats->histories + seat;
    clear_tables(&s);
    Student student = {&s,
                       notebook,
                       &studies[index],
                       lines + index * (uint32_t)setup->lines,
                       setup->limits,
                       setup->cancelled,
                       SEVERAL_LINES};
    study_position(&student);
    leave_seat(setup, seat);
}
