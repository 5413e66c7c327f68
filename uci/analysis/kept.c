#include "uci/analysis/kept.h"

#include "uci/support/messages.h"
#include "uci/support/process.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PREFIX "input_"

void *kept_require(void *made) {
    if (made) return made;
    complain("there is no memory for the fields of a row");
    _exit(STATUS_REJECTED);
}

Kept *kept_create(void) {
    return kept_require(json_object());
}

/* Each value is stored as a string that begins with its kind. */
void kept_add(Kept *kept, const char *name, KeptKind kind, const char *value, size_t length) {
    if (json_object_get(kept, name)) {
        json_t *numbered = kept_require(json_sprintf("%s_%zu", name, json_object_size(kept) + 1));
        kept_add(kept, json_string_value(numbered), kind, value, length);
        json_decref(numbered);
    } else if (json_object_set_new(kept, name, json_sprintf("%c%.*s", kind, (int)length, value))) {
        kept_require(NULL);
    }
}

static bool field_at(const Kept *kept, void *place, KeptField *field) {
    if (!place) return false;
    const char *stored = json_string_value(json_object_iter_value(place));
    *field = (KeptField){json_object_iter_key(place), stored + 1, (KeptKind)*stored,
                         json_object_iter_next((Kept *)kept, place)};
    return true;
}

bool kept_next(const Kept *kept, KeptField *field) {
    return field_at(kept, field->name ? field->next : json_object_iter((Kept *)kept), field);
}

bool kept_find(const Kept *kept, const char *name, KeptField *field) {
    return field_at(kept, json_object_iter_at((Kept *)kept, name), field);
}

/* NULL unless the operands are one quoted string. */
static json_t *unquote_operand(const char *in) {
    char *text = kept_require(malloc(strlen(in))), *out = text;
    for (in++; *in && *in != '"'; *out++ = *in++)
        if (*in == '\\' && (in[1] == '"' || in[1] == '\\')) in++;
    json_t *string = *in && !in[1] ? json_stringn(text, (size_t)(out - text)) : NULL;
    free(text);
    return string;
}

json_t *kept_text(const KeptField *field) {
    json_t *text = NULL;
    if (*field->value == '"' && field->kind == KEPT_JSON)
        text = json_loads(field->value, JSON_DECODE_ANY, NULL);
    if (*field->value == '"' && field->kind == KEPT_OPERANDS) text = unquote_operand(field->value);
    return text ? text : kept_require(json_string(field->value));
}

const char *kept_prefix(const char *name, const char *ours) {
    while (strncmp(name, PREFIX, strlen(PREFIX)) == 0) name += strlen(PREFIX);
    for (size_t length; *ours; ours += length + (ours[length] == ',')) {
        length = strcspn(ours, ",");
        if (strncmp(name, ours, length) == 0 && !name[length]) return PREFIX;
    }
    return "";
}
