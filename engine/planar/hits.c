// Finding the contacts of bodies as they stand, and taking the caller's hits as bonds.
// A hit's normal pushes its a, and a bond's pushes its second body, so the two swap bodies.
#include "planar/hits.h"

#include "planar/proximity.h"

// Bodies this near sleep and wake together: a little more than would make one wake the other.
static const double together_in_gaps = 4;

typedef void couple_fn(void *context, shape_couple couple, const region_contacts *found);

typedef struct survey {
    const planar_system *planar;
    double ahead_s; ///< It also finds the contacts that could close within this time.
    bool is_of_all; ///< It passes over the pairs that an earlier awake body has found.
    couple_fn *visit;
    void *context;
} survey;

static double speed_of_outline(const planar_system *planar, const planar_shape *shape)
{
    const planar_body *body = &planar->bodies.items[shape->body];
    return travel_of_outline(body, body->velocity);
}

static void survey_shape(const survey *task, const planar_shape *shape)
{
    const planar_system *planar = task->planar;
    const double together = together_in_gaps * planar->touching;
    neighbours walk;
    neighbours_start(&walk, planar, shape, box_of_flight(planar, shape, task->ahead_s, together));
    for (const planar_shape *other; (other = neighbours_next(&walk));) {
        if (task->is_of_all && other->body < shape->body &&
            planar->base.bodies.items[other->body].awake) {
            continue;
        }
        const shape_couple couple = couple_of(shape, other);
        const double speed = speed_of_outline(planar, shape) + speed_of_outline(planar, other);
        region_contacts found;
        find_standing_contacts(planar, couple, together + speed * task->ahead_s, &found);
        if (found.count > 0) {
            task->visit(task->context, couple, &found);
        }
    }
}

static void survey_body(const survey *task, uint32_t body)
{
    const planar_shape *shapes = task->planar->shapes.items;
    for (uint32_t slot = task->planar->bodies.items[body].first_shape; slot;
         slot = shapes[slot].next_in_body) {
        survey_shape(task, &shapes[slot]);
    }
}

static void survey_awake(const planar_system *planar, double ahead_s, couple_fn *visit,
                         void *context)
{
    const survey task = {planar, ahead_s, true, visit, context};
    uint32_t body = WORLD_BODY;
    for (uint32_t i = 0; i < planar->base.awake_count; i++) {
        body = next_awake_body(&planar->base, body);
        survey_body(&task, body);
    }
}

typedef struct hit_list {
    const planar_system *planar;
    orr_hit *hits;
    size_t count, capacity;
} hit_list;

static void list_hit(hit_list *list, const bond *tie, orr_vec2 point)
{
    if (list->count++ < list->capacity) {
        list->hits[list->count - 1] =
            (orr_hit){.a = body_handle(&list->planar->base, tie->bodies[1]),
                      .b = body_handle(&list->planar->base, tie->bodies[0]),
                      .location = d2_lift(point),
                      .normal = d2_lift(tie->now.normal),
                      .depth = -tie->now.gap,
                      .restitution = tie->restitution,
                      .static_friction = tie->static_friction,
                      .dynamic_friction = tie->dynamic_friction};
    }
}

static void list_contacts(void *context, shape_couple couple, const region_contacts *found)
{
    hit_list *list = context;
    bond tie = bond_between(list->planar, couple);
    for (uint32_t i = 0; i < found->count; i++) {
        tie.now = (bond_lie){.normal = found->items[i].normal, .gap = found->items[i].gap};
        list_hit(list, &tie, found->items[i].point);
    }
}

size_t planar_list_hits(const orr_system *system, orr_hit *hits, size_t capacity)
{
    const planar_system *planar = as_const_planar(system);
    hit_list list = {planar, hits, 0, capacity};
    survey_awake(planar, system->stage == HITS_GENERATED ? system->dt_s : 0, list_contacts, &list);
    for (uint32_t i = 0; i < planar->added_hits.count; i++) {
        const bond *tie = &planar->added_hits.items[i].bond;
        list_hit(&list, tie,
                 d2_add(planar->bodies.items[tie->bodies[0]].pose.position, tie->now.arms[0]));
    }
    return list.count;
}

static void count_couple(void *count, shape_couple couple, const region_contacts *found)
{
    (void)couple;
    (void)found;
    ++*(uint32_t *)count;
}

uint32_t planar_count_contacts(const orr_system *system)
{
    uint32_t count = 0;
    survey_awake(as_const_planar(system), 0, count_couple, &count);
    return count;
}

bool planar_add_hit(orr_system *system, uint32_t a, uint32_t b, const orr_hit *hit)
{
    planar_system *planar = as_planar(system);
    if (!array_reserve(&system->memory, &planar->added_hits,
                       (size_t)planar->added_hits.count + 1)) {
        return false;
    }
    planar_body *bodies = planar->bodies.items;
    added_hit *added = &planar->added_hits.items[planar->added_hits.count++];
    *added = (added_hit){.bond = {.bodies = {b, a},
                                  .restitution = hit->restitution,
                                  .static_friction = hit->static_friction,
                                  .dynamic_friction = hit->dynamic_friction},
                         .next = {bodies[b].first_hit, bodies[a].first_hit}};
    bodies[a].first_hit = bodies[b].first_hit = planar->added_hits.count;
    const pose2 poses[2] = {bodies[b].pose, bodies[a].pose};
    const region_contact contact = {
        d2_flatten(hit->location), d2_flatten(hit->normal), -hit->depth, {INFINITY, 0}, 0};
    bond_fit(&added->bond, &contact, poses, planar->touching);
    added->bond.now = lie_of_contact(&contact, poses);
    return true;
}

void drop_added_hits(planar_system *planar)
{
    while (planar->added_hits.count > 0) {
        const uint32_t *ends = planar->added_hits.items[--planar->added_hits.count].bond.bodies;
        planar->bodies.items[ends[0]].first_hit = 0;
        planar->bodies.items[ends[1]].first_hit = 0;
    }
}

static void disturb_couple(void *system, shape_couple couple, const region_contacts *found)
{
    (void)found;
    disturb(system, couple.shapes[0]->body);
    disturb(system, couple.shapes[1]->body);
}

void planar_wake_touching(orr_system *system, uint32_t body)
{
    survey_body(&(survey){as_planar(system), 0, false, disturb_couple, system}, body);
}

static void link_couple(void *islands_found, shape_couple couple, const region_contacts *found)
{
    (void)found;
    islands_link(islands_found, couple.shapes[0]->body, couple.shapes[1]->body);
}

void link_touching_bodies(const planar_system *planar, islands *found)
{
    survey_awake(planar, 0, link_couple, found);
}
