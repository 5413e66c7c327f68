#include "engine/search/starting_histories.h"

#include "engine/support/embed.h"

#include <string.h>

EMBED_FILE(starting_histories, STARTING_HISTORIES);

void histories_reset(Histories *histories) {
    const int8_t *restrict stored = (const int8_t *)starting_histories;
    int16_t *restrict values = (int16_t *)histories;
    for (int i = 0; i < MOVE_HISTORY_VALUES; i++)
        values[i] = (int16_t)(stored[i] * STARTING_HISTORY_UNIT);
    memset(histories->correction, 0, sizeof histories->correction);
}
