/* One warp on one host thread: 32 fibers that meet at every collective operation. */
#pragma once

#include <cstdint>
#include <functional>

enum class Meeting { SYNC, READ, BALLOT, MAX, MIN, OR, XOR, ADD, END };

struct Met {
    uint32_t values[32];
    uint32_t combined;
};

/* Runs `body` on every lane. Aborts if the lanes ever come to different meetings, which on the
 * device would be a hang or a wrong answer. */
void run_warp(const std::function<void()> &body);

int current_lane();

/* Waits for all lanes, and gives what they brought. */
const Met &meet(Meeting meeting, uint32_t value);
