#include "uci/support/lines.h"

#include "uci/support/text.h"

#include <iconv.h>
#include <jansson.h>
#include <string.h>

enum { LITTLE_ENDIAN_MARK = 0xfffe, BIG_ENDIAN_MARK = 0xfeff, INSIDE_UNIT = -1 };

/* JSON is the strictest of the outputs, so its library is the judge. */
bool is_utf8(const char *text) {
    json_t *string = json_string(text);
    json_decref(string);
    return string != NULL;
}

static bool is_packed(const Lines *lines) {
    /* gzip, zstd, pzstd, xz, bzip2, and zip, which spreadsheets' own files are. */
    static const char *const SIGNATURES[] = {"\x1f\x8b", "(\xb5/\xfd", "P*M\x18",
                                             "\3757zXZ", "BZh9",       "PK\3\4"};
    for (size_t i = 0; i < COUNT_OF(SIGNATURES); i++)
        if (lines->length == strlen(SIGNATURES[i]) &&
            memcmp(lines->raw, SIGNATURES[i], lines->length) == 0)
            return true;
    return false;
}

/* Returns the character, or the part of one, that the byte completes. */
static int take_byte(Lines *lines, uint8_t byte) {
    unsigned pair = lines->recent = (lines->recent & UINT8_MAX) << 8 | byte;
    if (++lines->offset == 2 && (pair == LITTLE_ENDIAN_MARK || pair == BIG_ENDIAN_MARK))
        lines->utf16 = pair == BIG_ENDIAN_MARK ? "UTF-16BE" : "UTF-16LE";
    if (!lines->utf16) return byte;
    if (lines->offset % 2) return INSIDE_UNIT;
    return (int)(strcmp(lines->utf16, "UTF-16BE") == 0 ? pair : (unsigned)byte << 8 | pair >> 8);
}

static bool convert(Lines *lines, const char *encoding, size_t *length) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) return false;
    char *in = lines->raw, *out = lines->text;
    size_t room = sizeof lines->text - 1;
    bool converted = iconv(converter, &in, length, &out, &room) != (size_t)-1;
    iconv_close(converter);
    *length = (size_t)(out - lines->text);
    *out = '\0';
    return converted;
}

static bool decode(Lines *lines, size_t length, Error *error) {
    memcpy(lines->text, lines->raw, length);
    lines->text[length] = '\0';
    const char *encoding = lines->utf16 ? lines->utf16 : is_utf8(lines->text) ? NULL : "CP1252";
    if (encoding && !convert(lines, encoding, &length))
        return fail(error, "the line is neither UTF-8 nor %s", encoding);
    return strlen(lines->text) == length || fail(error, "the line has a zero byte: is it text?");
}

static LineResult end_line(Lines *lines, size_t length, Error *error) {
    bool skipped = lines->skipping;
    lines->length = 0;
    lines->skipping = false;
    if (skipped) return LINE_NONE;
    lines->number++;
    return decode(lines, length, error) ? LINE_READ : LINE_BAD;
}

static LineResult store_byte(Lines *lines, uint8_t byte, int character, Error *error) {
    if (lines->skipping) return LINE_NONE;
    /* In UTF-16, the first byte past the limit may still be half of the line's end. */
    if (lines->length >= MAX_LINE_BYTES && character != INSIDE_UNIT) {
        lines->skipping = true;
        lines->number++;
        fail(error, "the line is longer than %d bytes", MAX_LINE_BYTES);
        return LINE_BAD;
    }
    if (lines->length < MAX_LINE_BYTES) lines->raw[lines->length] = (char)byte;
    lines->length++;
    if (lines->offset > (int64_t)sizeof(uint64_t) || !is_packed(lines)) return LINE_NONE;
    lines->number++;
    fail(error, "the file is compressed or a spreadsheet's own: unpack it, or save it as CSV");
    return LINE_NOT_TEXT;
}

LineResult lines_next(Lines *lines, Bytes *bytes, Error *error) {
    LineResult result = LINE_NONE;
    while (result == LINE_NONE && bytes->next < bytes->end) {
        uint8_t byte = *bytes->next++;
        int character = take_byte(lines, byte);
        if (character == '\n' && lines->after_return)
            lines->length = 0;
        else if (character == '\n' || character == '\r')
            result = end_line(lines, lines->length - (lines->utf16 != NULL), error);
        else
            result = store_byte(lines, byte, character, error);
        if (character != INSIDE_UNIT) lines->after_return = character == '\r';
    }
    if (result != LINE_NONE || !bytes->last || !lines->length) return result;
    return end_line(lines, (size_t)min_int((int)lines->length, MAX_LINE_BYTES), error);
}
