#include "uci/analysis/title.h"

void title_add(Title *title, const Row *row) {
    title->rows[title->count++] = *row;
    title->over |= title->count > MAX_TITLE_LINES;
    if (title->over) title_release(title);
}

void title_drop(Title *title) {
    title->count = title->released = 0;
    title->releasing = false;
}

void title_release(Title *title) {
    title->releasing = title->count > 0;
}

bool title_take(Title *title, Row *row) {
    if (!title->releasing) return false;
    *row = title->rows[title->released++];
    if (title->released == title->count) title_drop(title);
    return true;
}
