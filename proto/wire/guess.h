// Guesses which of several names a misspelt one meant.
#ifndef ORRERY_WIRE_GUESS_H
#define ORRERY_WIRE_GUESS_H

#include "wire/error.h"

/// Start with `wire_guess guess = {.typed = word}`, for a word that matched no choice.
typedef struct wire_guess {
    const char *typed;
    /// Empty while no choice is near.
    wire_quoted nearest;
    size_t distance;
    char choices[400];
} wire_guess;

void wire_guess_consider(wire_guess *guess, const char *choice);

/// Fails with "unknown KIND", and the nearest choice, or the list of them if none is near.
bool wire_guess_refuse(const wire_guess *guess, Orrery__V1__ErrorCode code, const char *kind,
                       wire_error *error);

#endif
