// What was typed, and what the environment and the defaults add, before it is given a meaning.
#ifndef ORRERY_ARGUMENTS_H
#define ORRERY_ARGUMENTS_H

#include "flags.h"
#include "options.h"

#define usage_error(error, ...) wire_fail(error, WIRE_CODE(INVALID), __VA_ARGS__)

#define MAX_OPERANDS 2

typedef struct command {
    const char *name;
    program_mode mode;
    flag_use use;
    size_t operand_count;
    const char *operands;
} command;

typedef struct arguments {
    const command *command;
    const char *operands[MAX_OPERANDS];
    size_t operand_count;
    options *options;
    wire_error *error;
    char *const *environment;
    /// Null for a flag that has no value.
    const char *texts[FLAG_COUNT];
    uint64_t numbers[FLAG_COUNT];
} arguments;

/// `self` comes with its `options`, `error` and `environment`. Of the options, this sets the mode
/// and the lists. It stops at --help or --version.
bool arguments_gather(arguments *self, int argc, char *const *argv);

/// Null for a variable that is unset or empty.
const char *arguments_variable(const arguments *self, const char *name);

#endif
