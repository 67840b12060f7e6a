// Rewrites what people save as strict UTF-8 JSON, one character for one, and hands that to jansson.
// Its lines and columns are then those of the original.
#include "wire/json_text.h"

#include <stdlib.h>
#include <string.h>

#include "wire/json.h"
#include "wire/text.h"

enum {
    BYTE_ORDER_MARK = 0xfeff,
    NO_BREAK_SPACE = 0xa0,
    // Beyond Unicode, so that neither can be a character.
    BAD_CHARACTER = 0x110000,
    END_OF_TEXT,
};

typedef enum encoding {
    UTF8,
    UTF16_LITTLE,
    UTF16_BIG,
} encoding;

typedef struct source {
    const unsigned char *bytes;
    size_t size;
    encoding encoding;
    // Of the character that was taken last, from 1.
    int line, column;
    bool after_newline;
} source;

typedef struct rewrite {
    source source;
    char *text;
    size_t size;
    // Of a // comment that has a brace and takes all the rest of a text of one line, or else 0.
    int swallowing_column;
} rewrite;

// Without a mark, the zero byte of the first character tells: JSON starts with ASCII.
static encoding detect_encoding(const unsigned char *bytes, size_t size)
{
    if (size < 2)
        return UTF8;
    if ((bytes[0] == 0xff && bytes[1] == 0xfe) || (bytes[0] != 0 && bytes[1] == 0))
        return UTF16_LITTLE;
    if ((bytes[0] == 0xfe && bytes[1] == 0xff) || (bytes[0] == 0 && bytes[1] != 0))
        return UTF16_BIG;
    return UTF8;
}

static uint32_t utf16_unit(const source *in, size_t offset)
{
    const unsigned char *bytes = in->bytes + offset;
    return in->encoding == UTF16_BIG ? bytes[0] * 256U + bytes[1] : bytes[1] * 256U + bytes[0];
}

static uint32_t peek_utf16(const source *in, size_t *length)
{
    *length = in->size;
    if (in->size < 2)
        return END_OF_TEXT;
    *length = 2;
    const uint32_t high = utf16_unit(in, 0);
    if (high < 0xd800 || high > 0xdfff)
        return high;
    if (in->size < 4)
        return END_OF_TEXT;
    const uint32_t low = utf16_unit(in, 2);
    if (high > 0xdbff || low < 0xdc00 || low > 0xdfff)
        return BAD_CHARACTER;
    *length = 4;
    return 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
}

// Also true of a character that the end of the text has cut short.
static bool utf8_has_ended(const source *in)
{
    if (in->size == 0)
        return true;
    const unsigned lead = in->bytes[0];
    const size_t needed = 1U + (lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0);
    return in->size < needed && in->bytes[in->size - 1] >= 0x80;
}

static uint32_t peek_sized(const source *in, size_t *length)
{
    if (in->encoding != UTF8)
        return peek_utf16(in, length);
    *length = 0;
    if (utf8_has_ended(in))
        return END_OF_TEXT;
    uint32_t character = BAD_CHARACTER;
    const size_t valid = wire_utf8_next((const char *)in->bytes, in->size, &character);
    *length = valid ? valid : 1;
    return character;
}

static bool skip_if(source *in, uint32_t expected)
{
    size_t length = 0;
    if (peek_sized(in, &length) != expected)
        return false;
    in->bytes += length;
    in->size -= length;
    return true;
}

static uint32_t peek(const source *in)
{
    size_t length = 0;
    return peek_sized(in, &length);
}

// Every kind of line ending comes out as one '\n'.
static uint32_t take(source *in)
{
    uint32_t character = peek(in);
    skip_if(in, character);
    if (character == '\r') {
        skip_if(in, '\n');
        character = '\n';
    }
    in->line += in->after_newline;
    in->column = in->after_newline ? 1 : in->column + 1;
    in->after_newline = character == '\n';
    return character;
}

static void put(rewrite *out, uint32_t character)
{
    if (character < 0x80) {
        out->text[out->size++] = (char)character;
        return;
    }
    const unsigned trailing = 1U + (character >= 0x800) + (character >= 0x10000);
    out->text[out->size++] = (char)((0xff80U >> trailing & 0xff) | character >> (6 * trailing));
    for (unsigned i = trailing; i-- > 0;)
        out->text[out->size++] = (char)(0x80 | (character >> (6 * i) & 0x3f));
}

static bool fail_at(wire_error *error, int line, int column, const char *cause)
{
    return wire_fail(error, WIRE_CODE(INVALID), "line %d, column %d: %s", line, column, cause);
}

// Returns null for a character that jansson can judge.
static const char *objection(uint32_t character, bool in_string)
{
    if (character == BAD_CHARACTER)
        return "this is not UTF-8 or UTF-16 text; save it as UTF-8";
    if (character == 0)
        return "found a NUL byte; this is not UTF-8 or UTF-16 text";
    if (in_string)
        return character == '\n' ? "the line ends inside a string; is a \" missing?" : NULL;
    if (character == '\'' || (character >= 0x2018 && character <= 0x201e))
        return "strings take straight double quotes: \"";
    if (character == '`')
        return "this is a Markdown fence, not JSON; remove it";
    if (character == '#')
        return "comments start with // or /*";
    return NULL;
}

static bool copy_character(rewrite *out, uint32_t character, bool in_string, wire_error *error)
{
    const char *cause = objection(character, in_string);
    if (cause)
        return fail_at(error, out->source.line, out->source.column, cause);
    put(out, character);
    return true;
}

// From after the opening quote. jansson reports a string that never ends.
static bool copy_string(rewrite *out, wire_error *error)
{
    for (bool escaped = false; peek(&out->source) != END_OF_TEXT;) {
        const uint32_t character = take(&out->source);
        if (!copy_character(out, character, true, error))
            return false;
        if (character == '"' && !escaped)
            break;
        escaped = character == '\\' && !escaped;
    }
    return true;
}

static uint32_t blank_next(rewrite *out)
{
    const uint32_t character = take(&out->source);
    put(out, character == '\n' ? '\n' : ' ');
    return character;
}

// From after the first slash. A comment may hold anything, even bytes in another encoding.
static bool blank_comment(rewrite *out, wire_error *error)
{
    const source start = out->source;
    put(out, ' ');
    const bool block = blank_next(out) == '*';
    bool has_brace = false;
    for (uint32_t previous = 0; peek(&out->source) != END_OF_TEXT;) {
        const uint32_t character = blank_next(out);
        if (block ? previous == '*' && character == '/' : character == '\n')
            return true;
        has_brace |= character == '}';
        previous = character;
    }
    if (!block && has_brace && start.line == 1)
        out->swallowing_column = start.column;
    return !block || fail_at(error, start.line, start.column, "this comment is never closed");
}

// Text pasted from a web page brings no-break spaces.
static bool is_space(uint32_t character)
{
    return character == ' ' || character == '\t' || character == '\n' ||
           character == NO_BREAK_SPACE || character == BYTE_ORDER_MARK;
}

static bool is_digit(uint32_t character)
{
    return character >= '0' && character <= '9';
}

// From after a digit. A large scene is nearly all numbers, which need none of the care below.
static void copy_digits(rewrite *out)
{
    source *in = &out->source;
    while (in->encoding == UTF8 && in->size > 0 && (is_digit(*in->bytes) || *in->bytes == '.')) {
        out->text[out->size++] = (char)*in->bytes++;
        in->size--;
        in->column++;
    }
}

static bool make_strict(rewrite *out, wire_error *error)
{
    source *in = &out->source;
    uint32_t previous = 0;
    char *comma_after_value = NULL;
    while (peek(in) != END_OF_TEXT) {
        const uint32_t character = take(in);
        if (is_space(character)) {
            put(out, character == '\n' ? '\n' : ' ');
            continue;
        }
        if (character == '/' && (peek(in) == '/' || peek(in) == '*')) {
            if (!blank_comment(out, error))
                return false;
            continue;
        }
        if (comma_after_value && (character == ']' || character == '}'))
            *comma_after_value = ' ';
        const bool after_value = previous != '[' && previous != '{' && previous != ',';
        comma_after_value = character == ',' && after_value ? out->text + out->size : NULL;
        previous = character;
        if (!copy_character(out, character, false, error) ||
            (character == '"' && !copy_string(out, error)))
            return false;
        if (is_digit(character))
            copy_digits(out);
    }
    return previous != 0 ||
           wire_fail(error, WIRE_CODE(INVALID), "is empty; expected a JSON object");
}

static void drop_last(char *text, char character)
{
    const size_t size = strlen(text);
    if (size > 0 && text[size - 1] == character)
        text[size - 1] = '\0';
}

// jansson ends its text with "near 'TOKEN'", where the token is the user's and needs quoting.
static void explain(json_error_t *failure, wire_error *error)
{
    static const char near[] = " near '";
    char *token = strstr(failure->text, near);
    if (token) {
        *token = '\0';
        token += strlen(near);
        drop_last(token, '\'');
        token += token[0] == '"';
        drop_last(token, '"');
    }
    if (token && (strcmp(token, "NaN") == 0 || strcmp(token, "Infinity") == 0)) {
        fail_at(error, failure->line, failure->column,
                "numbers must be finite, not NaN or Infinity");
        return;
    }
    // jansson names only the closing bracket, though a missing comma is the usual cause.
    const bool lacks_comma =
        strcmp(failure->text, "'}' expected") == 0 || strcmp(failure->text, "']' expected") == 0;
    wire_fail(error, WIRE_CODE(INVALID), "line %d, column %d: %s%s%s%s", failure->line,
              failure->column, lacks_comma ? "',' or " : "", failure->text, token ? " near " : "",
              token ? wire_quote(token).text : "");
}

// A file that is cut inside a word, such as `tr`, fails on that word and not on its end.
static bool is_cut_off(const json_error_t *failure, const rewrite *out)
{
    if (json_error_code(failure) == json_error_premature_end_of_input)
        return true;
    const char last = out->text[out->size - 1];
    return json_error_code(failure) == json_error_invalid_syntax &&
           (size_t)failure->position == out->size && last != '}' && last != ']' &&
           memchr(out->text, '{', out->size);
}

bool wire_parse_json(const unsigned char *bytes, size_t size, wire_json_tree *tree,
                     wire_error *error)
{
    // Two bytes of UTF-16 make at most three of UTF-8.
    rewrite out = {.source = {bytes, size, detect_encoding(bytes, size), .line = 1},
                   .text = calloc(size + size / 2 + 1, 1)};
    if (!out.text)
        return wire_fail(error, WIRE_CODE(LIMIT), "out of memory");
    skip_if(&out.source, BYTE_ORDER_MARK);

    bool parsed = false;
    if (make_strict(&out, error)) {
        const size_t flags =
            JSON_REJECT_DUPLICATES | JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL;
        json_error_t failure;
        parsed = wire_json_tree_load(tree, out.text, out.size, flags, &failure);
        if (wire_json_tree_lacked_memory(tree))
            wire_fail(error, WIRE_CODE(LIMIT), "out of memory");
        else if (!parsed && is_cut_off(&failure, &out))
            fail_at(error, out.source.line, out.source.column,
                    "the text ends too soon; is it cut off, or is a bracket missing?");
        else if (!parsed)
            explain(&failure, error);
    }
    if (!parsed && !wire_json_tree_lacked_memory(tree) && out.swallowing_column > 0)
        fail_at(error, 1, out.swallowing_column,
                "this comment hides all the rest; were the line breaks lost, as with curl -d?");
    free(out.text);
    return parsed;
}

// Marks in strings and comments count too, which errs on the safe side and needs no decoding.
uint64_t wire_json_parsing_bytes(const void *text, size_t size)
{
    // What jansson allocates for each mark on a 64-bit machine, with malloc's overhead: an object
    // or a list with its first table, a member, a number with its slot, and half a string.
    static const uint8_t bytes_for[UINT8_MAX + 1] = {
        ['{'] = 224, ['['] = 128, [':'] = 96, [','] = 48, ['"'] = 24};
    // The rewritten text, and strings' own characters.
    uint64_t total = 2 * (uint64_t)size;
    for (size_t i = 0; i < size; i++)
        total += bytes_for[((const uint8_t *)text)[i]];
    return total;
}
