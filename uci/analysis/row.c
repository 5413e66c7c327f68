#include "uci/analysis/row.h"

#include "uci/support/lines.h"
#include "uci/support/text.h"

#include <ctype.h>
#include <string.h>

bool row_set_id(Row *row, const char *id) {
    size_t length = strlen(id);
    if (length > MAX_ID_BYTES)
        return fail(&row->message, "the id is longer than %d bytes", MAX_ID_BYTES);
    if (!is_utf8(id)) return fail(&row->message, "the id is not UTF-8");
    for (size_t i = 0; i <= length; i++)
        row->id[i] = i < length && iscntrl((unsigned char)id[i]) ? (char)' ' : id[i];
    return true;
}

void row_close(Row *row, bool accepted) {
    row->rejected = !accepted;
    mask_unprintable(row->message.text);
}
