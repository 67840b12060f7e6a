// The flags, and the reading of a command line.
#ifndef ORRERY_CLI_FLAGS_H
#define ORRERY_CLI_FLAGS_H

#include "cli.h"

#define COMMON_FLAGS                                                                               \
    (FLAG_BIT(FLAG_SERVER) | FLAG_BIT(FLAG_TOKEN) | FLAG_BIT(FLAG_USER) | FLAG_BIT(FLAG_HELP) |    \
     FLAG_BIT(FLAG_VERSION))

typedef enum flag_type {
    SWITCH,
    TEXT,
    LIST, ///< Text, given any number of times.
    WHOLE,
    NUMBER,
    VECTOR, ///< X Y Z, or X Y.
    SPIN,   ///< X Y Z, or Z.
    QUATERNION
} flag_type;

typedef struct flag {
    const char *name;
    flag_type type;
    const char *value_name, *help;
    /// The default as it would be typed, or null.
    const char *fallback;
    /// For WHOLE and NUMBER.
    double min, max;
    const char *variable;
} flag;

extern const flag flags[FLAG_IDS];

/// Reads the arguments and the environment. Returns false, having said why, for wrong usage.
/// `call->command` is null only if help or the version was asked for.
bool read_command_line(int argc, char **argv, invocation *call);

/// Reads `count` operands, from `first` on, as X, Y and perhaps Z, or as a SPEED. Returns false,
/// having said why.
bool read_vector_operands(const invocation *call, int first, int count, double vector[3]);

/// `what` is its name in the help. Returns false, having said why.
bool read_tick(const invocation *call, const char *what, const char *text, int64_t *tick);

/// A VECTOR, SPIN or QUATERNION flag's numbers, or null if it was not given.
const double *flag_vector(const invocation *call, flag_id id);

double flag_number(const invocation *call, flag_id id);
uint32_t flag_whole(const invocation *call, flag_id id);

/// 0 if --role was not given.
orr_client_role flag_role(const invocation *call);

/// A BODY or JOINT operand: a number as ids are printed is an id, and anything else, such as 007, a
/// name.
orr_client_ref body_operand(const char *text);

#endif
