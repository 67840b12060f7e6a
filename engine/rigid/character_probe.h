// How a character feels its surroundings. Places are measured from where its capsule's centre
// stands, so they are as fine at the edge of a level as in the middle.
#ifndef ORRERY_RIGID_CHARACTER_PROBE_H
#define ORRERY_RIGID_CHARACTER_PROBE_H

#include "core/character.h"
#include "rigid/rigid.h"

/// The sine of an angle that is only rounding.
#define LEAST_ANGLE 1e-4F

enum {
    /// Straight moves into which one slice's walk may be broken.
    MOST_LEGS = 8,
    MOST_STEEP_TOUCHES = 6,
};

typedef struct probe {
    const rigid_system *rigid;
    const character *self;
    const rigid_shape *capsule;
    pose origin;
    vec3 up;
    float radius, half_height;
    float reach; ///< What is nearer than this is touched.
    /// Shapes that casts pass through.
    uint32_t passed[MOST_LEGS];
    uint32_t passed_count;
} probe;

typedef struct touch {
    uint32_t body; ///< 0 for none.
    uint32_t shape, triangle;
    vec3 normal; ///< Towards the character.
    float separation;
    float share; ///< Of a cast's travel.
} touch;

typedef struct touches {
    touch flattest;
    touch steep[MOST_STEEP_TOUCHES]; ///< Too steep to stand on, nearest first.
    uint32_t steep_count;
} touches;

/// What a character can stand on.
typedef struct footing {
    uint32_t body; ///< 0 for none.
    vec3 point;
    vec3 normal;  ///< Of the surface: at the edge of a step, that of its tread; at a crest, level.
    vec3 pressed; ///< Of the contact.
} footing;

/// The slot of a character's capsule.
uint32_t capsule_of(const rigid_system *rigid, uint32_t body);

/// Queries must be prepared for as long as it is used.
probe probe_for(const rigid_system *rigid, const character *self);

/// The first thing that the capsule moves into. With none, the share is 1.
touch cast_capsule(const probe *from, vec3 at, vec3 travel);

/// The same, but for what it only grazes, as it does the next tile of the floor that it rests in.
touch cast_past_seams(const probe *from, vec3 at, vec3 travel);

/// `cast_capsule` for another convex solid.
touch cast_solid_from(const probe *from, const solid *shape, vec3 at, vec3 travel);

touches find_touches(const probe *from, vec3 at);

/// The wall that it is deepest in: a shape that neither yields nor moves.
touch deepest_wall(const probe *from, vec3 at);

/// What one touch offers. The edge of a ledge will do if that is up to `highest` above its feet.
footing footing_at(const probe *from, vec3 at, const touch *on, float highest);

/// The best that it has at a place. Only one who `walks` can keep to the edge of a step.
footing find_footing(const probe *from, vec3 at, const touches *near, bool walks);

/// Whether there is nothing to step down to beyond the edge that it stands on. `outward` is level,
/// and of length 1.
bool is_brink(const probe *from, const footing *edge, vec3 outward);

/// The mean over the next `dt_s` for a point that rides on a body, so that it keeps to its circle.
vec3 velocity_of_point(const probe *from, uint32_t body, vec3 point, float dt_s);

static inline vec3 level_part(vec3 v, vec3 up)
{
    return v3_sub_scaled(v, up, v3_dot(v, up));
}

/// The vector over or under a level one that lies in a plane.
static inline vec3 along_plane(vec3 level, vec3 normal, vec3 up)
{
    return v3_sub_scaled(level, up, v3_dot(level, normal) / v3_dot(up, normal));
}

static inline bool is_walkable(const probe *from, vec3 normal)
{
    const float rounding = 1e-5F;
    return v3_dot(normal, from->up) >= from->self->least_upness - rounding;
}

/// The centre of the capsule's lower cap.
static inline vec3 lower_centre(const probe *from, vec3 at)
{
    return v3_sub_scaled(at, from->up, from->half_height);
}

static inline float height_over_feet(const probe *from, vec3 at, vec3 point)
{
    return v3_dot(v3_sub(point, lower_centre(from, at)), from->up) + from->radius;
}

#endif
