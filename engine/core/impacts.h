// The sequential truncating resolver, after the one in OpenTissue, with time added.
//
// It takes the contact that closes first, and of those that touch the one that approaches fastest,
// applies the collision law, and refreshes the contacts that share a body with it, until none
// approaches. Bodies stay where they are meanwhile. An impulse at time t changes a body's velocity
// for the whole step, and shifts the body by what it would have travelled differently before t: so
// it turns round at the surface.
//
// The graph is explored only as far as impulses reach, and no result depends on the order in which
// bodies and contacts are added.
#ifndef ORRERY_CORE_IMPACTS_H
#define ORRERY_CORE_IMPACTS_H

#include "base/archive.h"
#include "base/scratch.h"
#include "core/impact_law.h"

typedef struct impact_body {
    // The caller fills these in.
    uint32_t owner;
    uint32_t locks; ///< It does not move along those axes. Its inertia allows for the rest.
    double inverse_mass;
    dsym3 inverse_inertia;
    orr_vec3 velocity, angular_velocity;
    orr_vec3 acceleration; ///< Of a body in free flight; 0 for one that is held up.

    /// For a body that hangs from a fixed pivot, the unit vector along its string; else 0. Its
    /// centre is then taken to be the pivot, which gives only along the string. So a blow across it
    /// meets the whole pendulum, and loses nothing to a joint that must set the body turning
    /// afterwards.
    orr_vec3 tether;

    // Results.
    orr_vec3 shift, turn_shift;
    bool struck;
    double last_impact_s;

    double fastest_approach; ///< In its connected group.
    uint32_t first_link;
    bool explored;
} impact_body;

typedef enum impact_kind {
    IMPACT_CONTACT, ///< Only pushes. A cable is one whose normal points inwards.
    IMPACT_ROD,     ///< Pushes and pulls along the normal, without bounce.
    IMPACT_PIN,     ///< Holds the two points together in every direction, without bounce.
    IMPACT_JOINT,   ///< Holds them, and their turning, as `joint` says, without bounce.
} impact_kind;

typedef struct impact_contact {
    // The caller fills these in.
    uint32_t owner, point;
    uint64_t key;       ///< With `point`, breaks ties.
    uint32_t bodies[2]; ///< The second is dynamic. Contacts of the same two list them alike.
    orr_vec3 arms[2];
    orr_vec3 normal; ///< From the first towards the second.
    double gap;
    double restitution, static_friction, dynamic_friction;
    /// A slower approach comes only from this step's forces, and is left to the resting solver.
    double resting_speed;
    /// The same from its load. The blow of an impact nearby passes through all the same.
    double loaded_speed;
    impact_kind kind;
    struct impact_joint *joint;

    /// A result: it approaches, but closes only after this step.
    bool deferred;
    double impulse; ///< A result: the sum of those along the normal.

    double time_s, approach;
    uint32_t impulse_count;
    uint32_t queue_place; ///< From 1; 0 if not queued.
    uint32_t next_link[2];
} impact_contact;

typedef struct impacts impacts;

typedef struct impact_settings {
    double dt_s;
    double touching_gap;   ///< Contacts this near count as touching.
    orr_impact_def rules;  ///< The system's.
    uint32_t max_impulses; ///< What is left then goes to the resting solver.
    uint32_t max_bodies, max_contacts;
    /// Adds the contacts of a dynamic body, but for those that are in already.
    void (*explore)(void *context, impacts *resolver, uint32_t body);
    void *context;
} impact_settings;

struct impacts {
    impact_settings settings;
    impact_body *bodies; ///< Body 0 stands for everything that cannot move.
    impact_contact *contacts;
    uint32_t body_count, contact_count;
    uint32_t *queue; ///< A heap of contacts, from index 1.
    uint32_t queue_count;
    double now_s;
    uint32_t impulses, truncations;
};

/// Above a solver's noise, and slow enough that nobody sees a bounce go missing.
#define LEAST_BOUNCE_SPEED_M_S 0.002F

/// Fills in all but the sizes and the callback, for a step with `seeds` contacts that may bounce
/// among `constraints`.
impact_settings impact_settings_for(const orr_system *system, double dt_s, uint32_t seeds,
                                    uint32_t constraints);

void archive_impact_settings(archive *file, orr_impact_def *settings);

/// Returns false if scratch memory ran out.
bool impacts_start(impacts *resolver, const impact_settings *settings, scratch *arena);

uint32_t impacts_add_body(impacts *resolver, const impact_body *body);
void impacts_add_contact(impacts *resolver, const impact_contact *contact);

/// Brings in a body's contacts. Before resolving, each contact that may bounce must be in: by this,
/// or added alone.
void impacts_explore(impacts *resolver, uint32_t body);

void impacts_resolve(impacts *resolver);

/// How much wider the shifts of its bodies make a contact's gap.
double impact_gap_shift(const impacts *resolver, const impact_contact *contact);

#endif
