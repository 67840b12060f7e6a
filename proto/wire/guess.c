// Ranks names by how few edits turn the typed one into them.
#include "wire/guess.h"

#include <string.h>

#include "wire/escape.h"
#include "wire/text.h"

enum {
    LONGEST_NAME = sizeof(wire_word),
    // "pos" suggests "position", but "p" suggests nothing.
    SHORTEST_ABBREVIATION = 3,
};

// In lower case and without separators, so that a wrong style costs no edits.
static wire_word fold(const char *name)
{
    wire_word folded = {""};
    for (size_t size = 0; *name && size + 1 < LONGEST_NAME; name++)
        if (!strchr("_- ", *name))
            folded.text[size++] = wire_lower(*name);
    return folded;
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

// Insertions, deletions, substitutions and swaps of neighbours (optimal string alignment).
static size_t edit_distance(const char *a, const char *b)
{
    const size_t rows = strlen(a);
    const size_t columns = strlen(b);
    size_t cost[LONGEST_NAME][LONGEST_NAME] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

void wire_guess_consider(wire_guess *guess, const char *choice)
{
    const size_t listed = strlen(guess->choices);
    snprintf(guess->choices + listed, sizeof guess->choices - listed, "%s%s", listed ? ", " : "",
             choice);

    const wire_word typed = fold(guess->typed);
    const wire_word known = fold(choice);
    const size_t length = strlen(typed.text);
    const size_t allowed = length / 3;
    size_t distance = edit_distance(typed.text, known.text);
    if (length >= SHORTEST_ABBREVIATION && strncmp(typed.text, known.text, length) == 0)
        distance = least(distance, allowed);
    if (distance <= allowed && (!guess->nearest.text[0] || distance < guess->distance)) {
        guess->nearest = wire_quote(choice);
        guess->distance = distance;
    }
}

bool wire_guess_refuse(const wire_guess *guess, Orrery__V1__ErrorCode code, const char *kind,
                       wire_error *error)
{
    const wire_quoted typed = wire_quote(guess->typed);
    if (guess->nearest.text[0])
        return wire_fail(error, code, "unknown %s %s; did you mean %s?", kind, typed.text,
                         guess->nearest.text);
    return wire_fail(error, code, "unknown %s %s; expected %s%s", kind, typed.text,
                     guess->choices[0] ? "one of: " : "none", guess->choices);
}
