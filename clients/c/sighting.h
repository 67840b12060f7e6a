// Brings a walker into line with where the server says that it is. Positions are all that it needs.
#ifndef ORRERY_CLIENT_SIGHTING_H
#define ORRERY_CLIENT_SIGHTING_H

#include "walker.h"

/// The character went from `from` to `to` in `span_s`. Errors below `tolerance` are rounding.
typedef struct sighting {
    vec3 from, to;
    double span_s, tolerance;
} sighting;

/// What one sighting leaves for the next. All zeros is a character that has stood still.
typedef struct sighting_trail {
    double span_s;
    /// Its mean speed along up, and its rise for each unit of level travel on the ground.
    double rising, gradient;
    /// Level with the lowest ground that it has stood on: the best guess at where a fall will end.
    barrier lowest;
    /// Whether it was knocked upwards, and whether it was far from where it was expected.
    bool thrown, startled;
} sighting_trail;

/// `expected` has been walked over the same span, from `seen->from`.
void sighting_correct(walker *expected, sighting_trail *trail, const walk_rule *rule,
                      const sighting *seen);

#endif
