/* The columns, JSON fields or EPD operations of one row, which --keep carries to the output. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* What an output format can hold. */
typedef enum Keep { KEEP_NOTHING, KEEP_OPERATIONS, KEEP_ALL } Keep;

/* Values by name, in the order they came. `json_decref` releases them. */
typedef json_t Kept;

/* A value stays as it was written, so that no number is rounded and no escape is respelled. */
typedef enum KeptKind { KEPT_TEXT = 't', KEPT_JSON = 'j', KEPT_OPERANDS = 'o' } KeptKind;

typedef struct KeptField {
    const char *name, *value;
    KeptKind kind;
    void *next;
} KeptField;

Kept *kept_create(void);

/* A name that the row already has gets the field's number, as in `note_4`. */
void kept_add(Kept *kept, const char *name, KeptKind kind, const char *value, size_t length);

/* Steps through the fields, from a `field` that is all zero. NULL has none. */
bool kept_next(const Kept *kept, KeptField *field);
bool kept_find(const Kept *kept, const char *name, KeptField *field);

/* A JSON string of the value, with the quotes and escapes of its format undone. */
json_t *kept_text(const KeptField *field);

/* What goes before a name in an output whose own names, with commas between them, are `ours`.
 * `fen` becomes `input_fen`, and so `input_fen` must become `input_input_fen`. */
const char *kept_prefix(const char *name, const char *ours);

/* Returns `made`. Without the memory for a row, it ends the program rather than lose a field. */
void *kept_require(void *made);
