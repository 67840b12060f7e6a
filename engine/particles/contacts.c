// Finding the contacts of one slice of a step. They are put in an order that depends on nothing but
// the bodies, with obstacles last, so that those have the last word in each substep.
#include "collision/patches.h"
#include "collision/sweep.h"
#include "core/sleep.h"
#include "particles/bodies.h"
#include "particles/stages.h"
#include "particles/swarm.h"

// How deep a moving particle is taken to be when its contact's normal is chosen.
static const float skin_m = 0.0005F;

typedef struct search {
    particle_system *particles;
    scratch *arena;
    float dt_s;
    swarm swarm;
    keyed_list pairs;     ///< Two particles in each key.
    keyed_list obstacles; ///< A shape and a particle in each key.
} search;

// When two points that are `offset` apart first come within `distance`, or else are nearest.
static vec3 offset_at_meeting(vec3 offset, vec3 travel, float distance)
{
    const float closing = -v3_dot(offset, travel);
    const float clearance = v3_length_squared(offset) - distance * distance;
    const float speed_squared = v3_length_squared(travel);
    if (closing <= 0 || clearance <= 0 || speed_squared < FLT_MIN) {
        return offset;
    }
    const float discriminant = closing * closing - speed_squared * clearance;
    const float share =
        discriminant > 0 ? clearance / (closing + sqrtf(discriminant)) : closing / speed_squared;
    return v3_add_scaled(offset, travel, min_float(share, 1));
}

static bool may_touch(const particle_system *particles, const swarm_member *a,
                      const swarm_member *b)
{
    const float reach = a->reach + b->reach;
    const vec3 nearest =
        offset_at_meeting(v3_sub(b->centre, a->centre), v3_sub(b->travel, a->travel), 0.9F * reach);
    return v3_length_squared(nearest) < reach * reach &&
           shape_stops_particle(particles, particles->bodies.items[a->body].first_shape, b->body);
}

static aabb path_of(const search *job, const swarm_member *member)
{
    const float reach = member->reach + OBSTACLE_MARGIN_M * job->particles->metre;
    return aabb_sweep(aabb_around(member->centre, v3_all(reach)), member->travel);
}

static void meet_shape(search *job, const swarm_member *member, uint32_t slot)
{
    particle_system *particles = job->particles;
    const uint32_t other = particles->shapes.items[slot].body;
    const particle_body *body = &particles->bodies.items[other];
    if (body->inverse_mass > 0) {
        const swarm_member sleeper = {v3_narrow(body->position), V3_ZERO,
                                      particle_reach(particles, body->radius), other};
        if (may_touch(particles, member, &sleeper)) {
            wake_island(&particles->base, other);
        }
    } else if (shape_stops_particle(particles, slot, member->body)) {
        keyed_push(&job->obstacles, job->arena, (uint64_t)slot << 32 | member->body, 0);
    }
}

// Neighbours share one query of each tree.
static void search_trees(search *job, const swarm_member *members, uint32_t count)
{
    const particle_system *particles = job->particles;
    aabb paths[BATCH_LANES];
    aabb all = path_of(job, members);
    for (uint32_t i = 0; i < count; i++) {
        paths[i] = path_of(job, &members[i]);
        all = aabb_union(all, paths[i]);
    }
    for (int which = 0; which < OBSTACLE_TREES; which++) {
        tree_query query;
        tree_query_start(&query, &particles->trees[which], all);
        for (uint32_t slot; (slot = tree_query_next(&query));) {
            const particle_shape *shape = &particles->shapes.items[slot];
            const bool is_near = shape_reaches(particles, shape, all, job->dt_s);
            for (uint32_t i = 0; is_near && i < count; i++) {
                if (shape_reaches(particles, shape, paths[i], job->dt_s)) {
                    meet_shape(job, &members[i], slot);
                }
            }
        }
    }
}

static void note_woken_bodies(particle_system *particles)
{
    orr_system *system = &particles->base;
    const index_array *awake = awake_list(system);
    for (uint32_t i = 0; system->has_parked_constraints && i < awake->count; i++) {
        body_record *record = &system->bodies.items[awake->items[i]];
        const particle_body *body = &particles->bodies.items[awake->items[i]];
        if (record->has_parked_constraints && body->radius > 0) {
            shape_uproot(particles, body->first_shape);
        }
        particles->strands.is_stale |= record->has_parked_constraints && record->first_joint;
        record->has_parked_constraints = false;
    }
    system->has_parked_constraints = false;
}

static bool settle_trees(search *job)
{
    for (int which = 0; which < OBSTACLE_TREES; which++) {
        if (!tree_settle(&job->particles->trees[which], job->arena)) {
            return false;
        }
    }
    return true;
}

static void follow_kinematic_bodies(search *job)
{
    particle_system *particles = job->particles;
    orr_system *system = &particles->base;
    const index_array *awake = awake_list(system);
    for (uint32_t i = 0; i < awake->count; i++) {
        const uint32_t body = awake->items[i];
        if (body_is_dynamic(system, body)) {
            continue;
        }
        refit_shapes(particles, body, job->dt_s);
        wake_in_the_way(particles, body, job->dt_s);
        for (uint32_t joint = system->bodies.items[body].first_joint; joint;
             joint = next_joint(system, joint, body)) {
            const uint32_t *ends = system->joints.items[joint].bodies;
            wake_island(system, ends[ends[0] == body]);
        }
    }
}

// Starts again whenever it wakes an island, whose particles then need contacts too.
static bool find_obstacles(search *job)
{
    do {
        note_woken_bodies(job->particles);
        job->obstacles.count = 0;
        if (!settle_trees(job) ||
            !swarm_gather(&job->swarm, job->particles, job->arena, job->dt_s)) {
            return false;
        }
        for (uint32_t batch = 0; batch < batches_for(job->swarm.count); batch++) {
            const uint32_t first = batch * BATCH_LANES;
            search_trees(job, &job->swarm.members[first],
                         task_end(batch, job->swarm.count, BATCH_LANES) - first);
        }
    } while (job->particles->base.has_parked_constraints);
    return !job->arena->exhausted &&
           keyed_sort_long(job->obstacles.items, job->obstacles.count, job->arena);
}

static bool find_pairs(search *job, orr_workspace *workspace)
{
    if (!swarm_find_pairs(&job->swarm, workspace, &job->pairs)) {
        return false;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < job->pairs.count; i++) {
        const swarm_member *a = &job->swarm.members[job->pairs.items[i].key >> 32];
        const swarm_member *b = &job->swarm.members[(uint32_t)job->pairs.items[i].key];
        if (may_touch(job->particles, a, b)) {
            job->pairs.items[kept++].key = a->body < b->body ? (uint64_t)a->body << 32 | b->body
                                                             : (uint64_t)b->body << 32 | a->body;
        }
    }
    job->pairs.count = kept;
    return keyed_sort_long(job->pairs.items, kept, job->arena);
}

// Makes `made` a contact with its second body's sphere, and keeps it.
static void keep_contact(particle_system *particles, particle_contact made, uint32_t other_shape)
{
    const particle_shape *shapes = particles->shapes.items;
    const uint32_t own_shape = particles->bodies.items[made.bodies[1]].first_shape;
    made.shape = other_shape;
    made.surface = surface_between(&particles->base, &shapes[other_shape].surface,
                                   &shapes[own_shape].surface, NULL);
    particles->contacts.items[particles->contacts.count++] = made;
}

static void touch_particle(const search *job, uint32_t first, uint32_t second)
{
    particle_system *particles = job->particles;
    const particle_body *a = &particles->bodies.items[first];
    const particle_body *b = &particles->bodies.items[second];
    const float radii = a->radius + b->radius;
    const vec3 offset = v3_narrow(d3_sub(b->position, a->position));
    const vec3 travel = v3_sub(expected_travel(particles, second, job->dt_s),
                               expected_travel(particles, first, job->dt_s));
    const vec3 meeting = offset_at_meeting(offset, travel, radii);
    const vec3 normal = v3_length(meeting) > 1e-5F * radii ? v3_normalise(meeting)
                                                           : parting_direction(first, second);
    keep_contact(particles,
                 (particle_contact){.bodies = {first, second},
                                    .normal = normal,
                                    .gap = v3_dot(normal, offset) - radii,
                                    .arm = v3_scale(normal, a->radius)},
                 a->first_shape);
}

// A convex obstacle has one at most. Their points are in its frame, as they are when they touch.
static void find_patches(const solid *obstacle, mesh_probe probe, quat rotation, patch_set *found)
{
    if (!solid_is_made_of_triangles(obstacle)) {
        manifold *touch = &found->patches[0].touch;
        (void)collide_moving(obstacle, probe.shape, probe.at, probe.travel, probe.margin,
                             probe.skin, touch);
        found->count = touch->count > 0;
        return;
    }
    probe.gravity = quat_unrotate(rotation, probe.gravity);
    collide_mesh(&probe, found);
    for (uint32_t i = 0; i < found->count; i++) {
        place_patch(&probe, &found->patches[i]);
    }
}

// Returns false if there is no memory for its contacts and `later` more.
static bool touch_obstacle(const search *job, uint32_t slot, uint32_t body, size_t later)
{
    particle_system *particles = job->particles;
    const particle_shape *shape = &particles->shapes.items[slot];
    const particle_body *obstacle = &particles->bodies.items[shape->body];
    const particle_body *particle = &particles->bodies.items[body];
    const pose frame = shape_about_body(obstacle, shape);
    const vec3 offset = v3_narrow(d3_sub(particle->position, obstacle->position));
    const vec3 travel = v3_sub(expected_travel(particles, body, job->dt_s),
                               carried_travel(obstacle, offset, job->dt_s));
    const pose at = {quat_unrotate(frame.rotation, v3_sub(offset, frame.position)), QUAT_IDENTITY};
    const mesh_probe probe = {shape->solid.geometry,
                              &particles->shapes.items[particle->first_shape].solid,
                              at,
                              quat_unrotate(frame.rotation, travel),
                              v3_narrow(particles->base.settings.gravity),
                              OBSTACLE_MARGIN_M * particles->metre,
                              skin_m * particles->metre};
    patch_set found;
    find_patches(&shape->solid, probe, frame.rotation, &found);
    if (!array_reserve(&particles->base.memory, &particles->contacts,
                       particles->contacts.count + found.count + later)) {
        return false;
    }
    for (uint32_t i = 0; i < found.count; i++) {
        const manifold *touch = &found.patches[i].touch;
        keep_contact(particles,
                     (particle_contact){.bodies = {shape->body, body},
                                        .normal = quat_rotate(frame.rotation, touch->normal),
                                        .gap = touch->points[0].separation,
                                        .arm = pose_apply(frame, touch->points[0].position)},
                     slot);
    }
    return true;
}

static void keep_added_hit(particle_system *particles, const added_hit *added)
{
    particle_contact made = added->contact;
    const particle_body *bodies = particles->bodies.items;
    const orr_vec3 offset =
        d3_sub(bodies[made.bodies[1]].position, bodies[made.bodies[0]].position);
    made.gap += v3_dot(made.normal, v3_narrow(d3_sub(offset, added->offset)));
    particles->contacts.items[particles->contacts.count++] = made;
}

bool find_contacts(particle_system *particles, orr_workspace *workspace, float dt_s)
{
    search job = {.particles = particles, .arena = &workspace->scratch, .dt_s = dt_s};
    particles->search++;
    particles->contacts.count = 0;
    particles->pair_count = 0;
    follow_kinematic_bodies(&job);
    if (!find_obstacles(&job) || !find_pairs(&job, workspace) ||
        !array_reserve(&particles->base.memory, &particles->grips, job.pairs.count) ||
        !array_reserve(&particles->base.memory, &particles->contacts,
                       (size_t)job.pairs.count + job.obstacles.count +
                           particles->added_hits.count)) {
        return false;
    }
    particles->pair_count = job.pairs.count;
    for (uint32_t i = 0; i < job.pairs.count; i++) {
        const uint64_t key = job.pairs.items[i].key;
        touch_particle(&job, (uint32_t)(key >> 32), (uint32_t)key);
    }
    for (uint32_t i = 0; i < job.obstacles.count; i++) {
        const uint64_t key = job.obstacles.items[i].key;
        if (!touch_obstacle(&job, (uint32_t)(key >> 32), (uint32_t)key,
                            particles->added_hits.count)) {
            return false;
        }
    }
    for (uint32_t i = 0; i < particles->added_hits.count; i++) {
        keep_added_hit(particles, &particles->added_hits.items[i]);
    }
    return true;
}
