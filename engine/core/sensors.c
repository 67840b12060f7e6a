// Finding the shapes that may have entered a sensor.
//
// Each shape that has moved looks in the tree of sensors. Each sensor that has moved looks in the
// kind's own trees, which are right for all that has not.
#include "core/sleep.h"

enum {
    /// After this many pairs in a step, no further shape or sensor looks.
    MOST_NEAR_PAIRS = 1 << 20
};

typedef struct sensor_search {
    orr_system *system;
    orr_vec3 *travels; ///< By rank.
    uint32_t pair_count;
} sensor_search;

void count_sensors_of(orr_system *system, uint32_t body)
{
    body_record *record = &system->bodies.items[body];
    bool has_sensors = false;
    for (uint32_t slot = system->ops->first_shape(system, body); slot && !has_sensors;) {
        const shape_view shape = system->ops->view_shape(system, slot);
        has_sensors = shape.role.is_sensor;
        slot = shape.next_in_body;
    }
    system->sensors.is_stale |= has_sensors || record->has_sensors;
    system->sensors.body_count += (uint32_t)(has_sensors - record->has_sensors);
    record->has_sensors = has_sensors;
}

static orr_vec3 centre_of(const orr_system *system, uint32_t body)
{
    return system->ops->get_inertia(system, body).centre;
}

bool note_starts(orr_system *system)
{
    sensor_set *set = &system->sensors;
    if (set->body_count == 0) {
        return true;
    }
    const index_array *awake = awake_list(system);
    if (!array_reserve(&system->memory, &set->starts, awake->count)) {
        return false;
    }
    set->starts.count = awake->count;
    for (uint32_t i = 0; i < awake->count; i++) {
        set->starts.items[i] = (step_start){awake->items[i], centre_of(system, awake->items[i])};
    }
    return true;
}

// A body that woke within the step counts as having made no way.
static orr_vec3 *find_travels(orr_system *system, scratch *arena)
{
    orr_vec3 *travels = scratch_take_zeroed(arena, orr_vec3, awake_list(system)->count + 1);
    for (uint32_t i = 0; travels && i < system->sensors.starts.count; i++) {
        const step_start *start = &system->sensors.starts.items[i];
        const uint32_t rank = system->bodies.items[start->body].rank;
        if (rank) {
            travels[rank] = d3_sub(centre_of(system, start->body), start->centre);
        }
    }
    return travels;
}

static orr_vec3 travel_of(const sensor_search *search, uint32_t body)
{
    return search->travels[search->system->bodies.items[body].rank];
}

static aabb swept_bounds(const sensor_search *search, const shape_view *shape)
{
    return aabb_sweep(view_bounds(search->system, shape),
                      v3_narrow(d3_neg(travel_of(search, shape->body))));
}

static bool list_sensors_of(const sensor_search *search, uint32_t body)
{
    orr_system *system = search->system;
    sensor_set *set = &system->sensors;
    for (uint32_t slot = system->ops->first_shape(system, body); slot;) {
        const shape_view shape = system->ops->view_shape(system, slot);
        if (shape.role.is_sensor) {
            if (!array_reserve(&system->memory, &set->list, (size_t)set->list.count + 1) ||
                !tree_reserve(&set->boxes, &system->memory, 1)) {
                return false;
            }
            const uint32_t place = ++set->list.count;
            set->list.items[place - 1] =
                (listed_sensor){{body, slot, shape.role.index},
                                shape.role.filter,
                                tree_add(&set->boxes, swept_bounds(search, &shape), place),
                                true};
        }
        slot = shape.next_in_body;
    }
    return true;
}

static bool list_sensors(const sensor_search *search)
{
    orr_system *system = search->system;
    sensor_set *set = &system->sensors;
    while (set->list.count > 0) {
        tree_remove(&set->boxes, set->list.items[--set->list.count].leaf);
    }
    for (uint32_t body = 1; body < system->body_slots.entries.count; body++) {
        if (system->bodies.items[body].has_sensors && !list_sensors_of(search, body)) {
            return false;
        }
    }
    set->is_stale = false;
    return true;
}

// Returns whether any sensor may have moved.
static bool refit_sensors(const sensor_search *search)
{
    orr_system *system = search->system;
    sensor_set *set = &system->sensors;
    bool any_is_moving = false;
    for (uint32_t i = 0; i < set->list.count; i++) {
        listed_sensor *each = &set->list.items[i];
        const bool is_moving = body_may_have_moved(system, each->name.body);
        if (is_moving || each->was_moving) {
            const shape_view shape = system->ops->view_shape(system, each->name.slot);
            tree_move(&set->boxes, each->leaf, swept_bounds(search, &shape), true);
        }
        each->was_moving = is_moving;
        any_is_moving |= is_moving;
    }
    return any_is_moving;
}

static bool can_be_seen(const orr_system *system, const shape_view *shape)
{
    return !shape->role.is_sensor && system->bodies.items[shape->body].motion != ORR_MOTION_STATIC;
}

static void note_pair(sensor_search *search, const listed_sensor *seeing, uint32_t slot,
                      const shape_view *shape)
{
    search->pair_count++;
    const touch_key key = {{seeing->name, {shape->body, slot, shape->role.index}}, true};
    if (shape->body != seeing->name.body && filters_agree(seeing->filter, shape->role.filter) &&
        !find_touch(search->system, &key)) {
        const orr_vec3 travel =
            d3_sub(travel_of(search, shape->body), travel_of(search, seeing->name.body));
        add_note(search->system, &(touch_note){.key = key, .travel = travel});
    }
}

static void look_from_body(sensor_search *search, uint32_t body)
{
    const orr_system *system = search->system;
    for (uint32_t slot = system->ops->first_shape(system, body);
         slot && search->pair_count < MOST_NEAR_PAIRS;) {
        const shape_view shape = system->ops->view_shape(system, slot);
        if (can_be_seen(system, &shape)) {
            tree_query query;
            tree_query_start(&query, &system->sensors.boxes, swept_bounds(search, &shape));
            for (uint32_t place; (place = tree_query_next(&query));) {
                note_pair(search, &system->sensors.list.items[place - 1], slot, &shape);
            }
        }
        slot = shape.next_in_body;
    }
}

static void look_from_sensor(sensor_search *search, const listed_sensor *seeing, const tree *shapes)
{
    const orr_system *system = search->system;
    const aabb box = system->sensors.boxes.nodes.items[seeing->leaf].box;
    tree_query query;
    tree_query_start(&query, shapes, box);
    for (uint32_t slot; (slot = tree_query_next(&query));) {
        const shape_view shape = system->ops->view_shape(system, slot);
        if (!can_be_seen(system, &shape) || body_may_have_moved(system, shape.body)) {
            continue;
        }
        // A leaf's box may owe something to history.
        const aabb bounds = view_bounds(system, &shape);
        if (aabb_overlap(&bounds, &box)) {
            note_pair(search, seeing, slot, &shape);
        }
    }
}

static bool look_from_sensors(sensor_search *search, scratch *arena)
{
    const sensor_set *set = &search->system->sensors;
    tree *trees = search->system->ops->shape_trees(search->system);
    for (int which = 0; which < SHAPE_TREE_COUNT; which++) {
        if (!tree_settle(&trees[which], arena)) {
            return false;
        }
    }
    for (uint32_t i = 0; i < set->list.count && search->pair_count < MOST_NEAR_PAIRS; i++) {
        for (int which = 0; which < SHAPE_TREE_COUNT && set->list.items[i].was_moving; which++) {
            look_from_sensor(search, &set->list.items[i], &trees[which]);
        }
    }
    return true;
}

bool note_shapes_near_sensors(orr_system *system, scratch *arena)
{
    sensor_set *set = &system->sensors;
    if (set->body_count == 0) {
        return true;
    }
    sensor_search search = {system, find_travels(system, arena), 0};
    if (!search.travels || (set->is_stale && !list_sensors(&search))) {
        return false;
    }
    const bool any_is_moving = refit_sensors(&search);
    if (!tree_settle(&set->boxes, arena)) {
        return false;
    }
    for (uint32_t i = 0; i < system->awake.count; i++) {
        look_from_body(&search, system->awake.items[i]);
    }
    for (uint32_t i = 1; system->events.has_changes && i < system->body_slots.entries.count; i++) {
        if (system->bodies.items[i].change && !system->bodies.items[i].awake) {
            look_from_body(&search, i);
        }
    }
    return !any_is_moving || look_from_sensors(&search, arena);
}

void sensors_release(orr_system *system)
{
    array_release(&system->memory, &system->sensors.list);
    array_release(&system->memory, &system->sensors.starts);
    tree_release(&system->sensors.boxes, &system->memory);
}
