// Handing the contacts and cables that bounce to the impact resolver, and taking its results.
#include "base/keyed.h"
#include "core/impacts.h"
#include "core/sleep.h"
#include "particles/links.h"
#include "particles/stages.h"

// Tells the resolver's contacts apart, in their `point`.
enum {
    FROM_CONTACT,
    FROM_LINK,
};

typedef struct bounce_stage {
    particle_system *particles;
    float dt_s;
    impacts resolver;
    uint32_t *index_of_rank;
    /// Each rank's list of edges; an edge is a contact's index times two, plus the side, plus one.
    uint32_t *first_edge, *next_edge;
} bounce_stage;

// How fast the second body's point moves against the first's, at `arm` from the first's origin.
static vec3 contact_velocity(const particle_system *particles, const particle_contact *contact)
{
    const particle_body *a = &particles->bodies.items[contact->bodies[0]];
    return v3_sub(particles->bodies.items[contact->bodies[1]].velocity,
                  v3_at_arm(a->velocity, a->angular_velocity, contact->arm));
}

// A link as the resolver sees it. A cable is a wall that faces inwards where it will come taut.
static particle_contact link_as_contact(const bounce_stage *stage, uint32_t joint)
{
    const particle_system *particles = stage->particles;
    const joint_record *record = &particles->base.joints.items[joint];
    const particle_link *link = &particles->links.items[joint];
    const uint32_t *ends = record->bodies;
    const int first = first_side(&particles->base, ends);
    particle_contact made = {.bodies = {ends[first], ends[1 - first]},
                             .arm = v3_narrow(link_arm(particles, joint, ends[first])),
                             .surface.restitution = link->restitution};
    const vec3 span = link_span(particles, joint, made.bodies[0], made.bodies[1]);
    const vec3 travel = v3_scale(contact_velocity(particles, &made), stage->dt_s);
    const float length = link->length + link->excess;
    const float slack = length * length - v3_length_squared(span);
    vec3 taut = span;
    if (record->kind == ORR_JOINT_CABLE && slack > 0) {
        const float opening = v3_dot(span, travel);
        const float rate = opening + sqrtf(opening * opening + v3_length_squared(travel) * slack);
        taut = v3_add_scaled(span, travel, rate > slack ? slack / rate : 1);
    }
    made.normal = v3_length_squared(taut) > 1e-30F ? v3_neg(v3_normalise(taut)) : (vec3){0, 1, 0};
    made.gap = record->kind == ORR_JOINT_CABLE ? length + v3_dot(made.normal, span) : 0;
    return made;
}

static void add_seed(const bounce_stage *stage, const particle_contact *contact, scratch *arena,
                     keyed_list *seeds)
{
    const float metre = stage->particles->metre;
    const float approach = -v3_dot(contact->normal, contact_velocity(stage->particles, contact));
    if (approach > LEAST_BOUNCE_SPEED_M_S * metre &&
        contact->gap < approach * stage->dt_s + OBSTACLE_MARGIN_M * metre) {
        keyed_push(seeds, arena, 0, contact->bodies[1]);
    }
}

// Lists a particle of each contact or cable that may bounce.
static keyed_list find_seeds(const bounce_stage *stage, scratch *arena)
{
    const particle_system *particles = stage->particles;
    const slot_pool *joints = &particles->base.joint_slots;
    keyed_list seeds = {0};
    for (uint32_t i = 0; i < particles->contacts.count; i++) {
        if (particles->contacts.items[i].surface.restitution > 0) {
            add_seed(stage, &particles->contacts.items[i], arena, &seeds);
        }
    }
    for (uint32_t i = 0; particles->bouncy_cables && i < particles->strands.knots.count; i++) {
        const uint32_t joint = particles->strands.knots.items[i].joint;
        if (slots_in_use(joints, joint) && particles->links.items[joint].restitution > 0) {
            const particle_contact cable = link_as_contact(stage, joint);
            add_seed(stage, &cable, arena, &seeds);
        }
    }
    return seeds;
}

static uint32_t rank_of(const bounce_stage *stage, uint32_t body)
{
    return stage->particles->base.bodies.items[body].rank;
}

static uint32_t index_of_body(bounce_stage *stage, uint32_t slot)
{
    const uint32_t rank = rank_of(stage, slot);
    if (rank && !stage->index_of_rank[rank]) {
        const particle_body *body = &stage->particles->bodies.items[slot];
        const impact_body added = {
            .owner = slot,
            .inverse_mass = body->inverse_mass,
            .velocity = d3_widen(body->velocity),
            .angular_velocity = d3_widen(body->angular_velocity),
            .acceleration =
                body->is_pressed
                    ? D3_ZERO
                    : with_springs(&stage->particles->forces, rank,
                                   d3_widen(free_acceleration(stage->particles, slot)))};
        stage->index_of_rank[rank] = impacts_add_body(&stage->resolver, &added);
    }
    return stage->index_of_rank[rank];
}

// `made` comes with its kind, its owner, and any speed that is resting besides gravity's.
static void add_to_resolver(bounce_stage *stage, const particle_contact *from, impact_contact made)
{
    const particle_system *particles = stage->particles;
    made.key = (uint64_t)made.point << 32 | made.owner;
    made.bodies[0] = index_of_body(stage, from->bodies[0]);
    made.bodies[1] = index_of_body(stage, from->bodies[1]);
    made.arms[0] = d3_widen(from->arm);
    made.normal = d3_normalise(d3_widen(from->normal));
    made.gap = from->gap;
    made.restitution = from->surface.restitution;
    made.static_friction = from->surface.static_friction;
    made.dynamic_friction = from->surface.dynamic_friction;
    const vec3 falling_a = free_acceleration(particles, from->bodies[0]);
    const vec3 falling_b = free_acceleration(particles, from->bodies[1]);
    const vec3 pull = v3_length_squared(falling_a) + v3_length_squared(falling_b) > 0
                          ? v3_sub(falling_b, falling_a)
                          : particle_acceleration(particles, from->bodies[1]);
    made.resting_speed += LEAST_BOUNCE_SPEED_M_S * particles->metre;
    if (made.kind == IMPACT_CONTACT) {
        made.resting_speed += fabsf(v3_dot(pull, from->normal)) * stage->dt_s;
    }
    made.loaded_speed = made.resting_speed;
    impacts_add_contact(&stage->resolver, &made);
}

static void add_link(bounce_stage *stage, uint32_t joint)
{
    const particle_system *particles = stage->particles;
    const particle_contact link = link_as_contact(stage, joint);
    const bool is_rod = particles->base.joints.items[joint].kind == ORR_JOINT_ROD;
    // An end that swings round the other seems to be leaving it.
    const float swing_squared =
        v3_length_squared(v3_cross(contact_velocity(particles, &link), link.normal));
    const float leaving = swing_squared / particles->links.items[joint].length * stage->dt_s;
    add_to_resolver(stage, &link,
                    (impact_contact){.owner = joint,
                                     .point = FROM_LINK,
                                     .kind = is_rod ? IMPACT_ROD : IMPACT_CONTACT,
                                     .resting_speed = leaving});
}

static bool is_explored(const bounce_stage *stage, uint32_t body)
{
    return stage->resolver.bodies[stage->index_of_rank[rank_of(stage, body)]].explored;
}

static void explore(void *context, impacts *resolver, uint32_t index)
{
    bounce_stage *stage = context;
    const orr_system *system = &stage->particles->base;
    const uint32_t body = resolver->bodies[index].owner;
    for (uint32_t edge = stage->first_edge[rank_of(stage, body)]; edge;
         edge = stage->next_edge[edge - 1]) {
        const uint32_t owner = (edge - 1) / 2;
        const particle_contact *contact = &stage->particles->contacts.items[owner];
        if (!is_explored(stage, contact->bodies[edge % 2])) {
            add_to_resolver(stage, contact,
                            (impact_contact){.owner = owner, .point = FROM_CONTACT});
        }
    }
    for (uint32_t joint = system->bodies.items[body].first_joint; joint;
         joint = next_joint(system, joint, body)) {
        const uint32_t *ends = system->joints.items[joint].bodies;
        if (!is_explored(stage, ends[ends[0] == body])) {
            add_link(stage, joint);
        }
    }
}

static bool start_resolver(bounce_stage *stage, scratch *arena, uint32_t seeds)
{
    particle_system *particles = stage->particles;
    const uint32_t awake_count = awake_list(&particles->base)->count;
    const uint32_t constraints = particles->contacts.count + particles->base.joint_slots.used;
    impact_settings settings =
        impact_settings_for(&particles->base, stage->dt_s, seeds, constraints);
    settings.max_bodies = awake_count;
    settings.max_contacts = constraints;
    settings.explore = explore;
    settings.context = stage;
    stage->index_of_rank = scratch_take_zeroed(arena, uint32_t, awake_count + 1);
    stage->first_edge = scratch_take_zeroed(arena, uint32_t, awake_count + 1);
    stage->next_edge = scratch_take(arena, uint32_t, 2 * (size_t)particles->contacts.count);
    if (!impacts_start(&stage->resolver, &settings, arena)) {
        return false;
    }
    for (uint32_t edge = 0; edge < 2 * particles->contacts.count; edge++) {
        const uint32_t rank = rank_of(stage, particles->contacts.items[edge / 2].bodies[edge % 2]);
        stage->next_edge[edge] = stage->first_edge[rank];
        stage->first_edge[rank] = edge + 1;
    }
    return true;
}

// Before the particles take their new velocities.
static void note_bounces(const bounce_stage *stage)
{
    particle_system *particles = stage->particles;
    const impacts *resolver = &stage->resolver;
    for (uint32_t i = 0; particles->base.reporter_count && i < resolver->contact_count; i++) {
        const impact_contact *each = &resolver->contacts[i];
        if (each->point == FROM_CONTACT && each->impulse > 0) {
            const particle_contact *contact = &particles->contacts.items[each->owner];
            const particle_body *body = &particles->bodies.items[contact->bodies[1]];
            const float approach = -v3_dot(contact->normal, contact_velocity(particles, contact));
            const float wait_s =
                approach > 0 ? clamp_float(contact->gap / approach, 0, stage->dt_s) : 0;
            note_particle_contact(particles, contact,
                                  d3_add_scaled(body->position, d3_widen(body->velocity), wait_s),
                                  each->impulse);
        }
    }
}

static void take_results(const bounce_stage *stage, point_row *points)
{
    const impacts *resolver = &stage->resolver;
    particle_system *particles = stage->particles;
    note_bounces(stage);
    note_impacts_on_springs(&particles->base, &particles->forces, resolver);
    for (uint32_t i = 1; i < resolver->body_count; i++) {
        const impact_body *body = &resolver->bodies[i];
        if (body->struck) {
            particles->bodies.items[body->owner].velocity = v3_narrow(body->velocity);
            points[rank_of(stage, body->owner)].moved = v3_narrow(body->shift);
        }
    }
    for (uint32_t i = 0; i < resolver->contact_count; i++) {
        const impact_contact *each = &resolver->contacts[i];
        *(each->point == FROM_LINK ? &particles->links.items[each->owner].is_about_to_hit
                                   : &particles->contacts.items[each->owner].is_about_to_hit) =
            each->deferred && each->restitution > 0;
    }
    particles->may_be_reeling |= particles->bouncy_cables > 0;
    particles->base.impact_impulses += resolver->impulses;
    particles->base.impact_truncations += resolver->truncations;
}

bool resolve_bounces(particle_system *particles, scratch *arena, float dt_s, point_row *points)
{
    bounce_stage stage = {.particles = particles, .dt_s = dt_s};
    const keyed_list seeds = find_seeds(&stage, arena);
    if (seeds.count == 0) {
        return !arena->exhausted;
    }
    if (!start_resolver(&stage, arena, seeds.count)) {
        return false;
    }
    for (uint32_t i = 0; i < seeds.count; i++) {
        impacts_explore(&stage.resolver, index_of_body(&stage, seeds.items[i].value));
    }
    impacts_resolve(&stage.resolver);
    take_results(&stage, points);
    return true;
}
