// Clients with areas of interest, against a model that measures every body of the room.
#include <stdlib.h>
#include <string.h>

#include "rig.h"

#define KIND(name) ORRERY__V1__EVENT_KIND__EVENT_KIND_##name

enum {
    WATCHERS = 8,
    ROUNDS = 500,
    MOST_IDS = 512,
    FIRST_BODIES = 60,
};

static const double half_width = 14;
static const double view_radius = 6;

// Every body has one shape, so the two have the same id.
typedef struct watcher {
    talker *client;
    /// Null for a spectator.
    const char *user;
    bool compact, has_centre;
    uint32_t followed;
    double centre[3], radius;
    uint64_t stalled_until, checked_snapshots;
    bool held[MOST_IDS], left_view[MOST_IDS], ended[MOST_IDS];
    bool joints[MOST_IDS], forces[MOST_IDS], touches[MOST_IDS][MOST_IDS];
    double sizes[MOST_IDS];
    char tags[MOST_IDS];
} watcher;

static struct {
    rig *rig;
    world *world;
    talker *admin;
    uint64_t seed;
    uint32_t last_id;
    watcher watchers[WATCHERS];
    /// The whole room, at the present tick.
    wire_arena arena;
    world_changes truth;
    size_t checks, returns, touches, joints;
} the;

// What a client makes of its snapshots

static watcher *watcher_of(const talker *client)
{
    watcher *found = the.watchers;
    while (found->client != client)
        found++;
    return found;
}

static void flip(bool *flag, bool to)
{
    assert_int_equal(*flag, !to);
    *flag = to;
}

static double size_of(const Orrery__V1__Shape *shape)
{
    return shape->geometry_case == ORRERY__V1__SHAPE__GEOMETRY_SPHERE ? shape->sphere->radius : 0;
}

static void note_bodies(watcher *self, const Orrery__V1__Snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->n_added_bodies; i++) {
        const Orrery__V1__AddedBody *added = snapshot->added_bodies[i];
        the.returns += self->left_view[added->id];
        assert_false(self->ended[added->id]);
        self->left_view[added->id] = false;
        self->sizes[added->id] = size_of(added->body->shapes[0]);
        self->tags[added->id] = added->body->tag[0];
    }
    for (size_t i = 0; i < snapshot->n_removed_bodies; i++) {
        const Orrery__V1__RemovedBody *removed = snapshot->removed_bodies[i];
        const bool left = removed->cause == ORRERY__V1__REMOVAL_CAUSE__REMOVAL_CAUSE_LEFT_VIEW;
        (left ? self->left_view : self->ended)[removed->id] = true;
    }
    for (size_t i = 0; i < snapshot->n_changed_shapes; i++) {
        const Orrery__V1__ChangedShape *changed = snapshot->changed_shapes[i];
        view_get(&self->client->view, changed->body);
        self->sizes[changed->body] = size_of(changed->shape);
    }
    for (size_t i = 0; i < snapshot->n_changed_bodies; i++) {
        view_get(&self->client->view, snapshot->changed_bodies[i]->id);
        self->tags[snapshot->changed_bodies[i]->id] = snapshot->changed_bodies[i]->body->tag[0];
    }
}

static void note_snapshot(talker *client, const Orrery__V1__Snapshot *snapshot)
{
    watcher *self = watcher_of(client);
    assert_int_equal(client->view.keyframes, 1);
    note_bodies(self, snapshot);
    for (size_t i = 0; i < snapshot->n_removed_joints; i++)
        flip(&self->joints[snapshot->removed_joints[i]], false);
    for (size_t i = 0; i < snapshot->n_added_joints; i++)
        flip(&self->joints[snapshot->added_joints[i]->id], true);
    for (size_t i = 0; i < snapshot->n_removed_forces; i++)
        flip(&self->forces[snapshot->removed_forces[i]], false);
    for (size_t i = 0; i < snapshot->n_added_forces; i++)
        flip(&self->forces[snapshot->added_forces[i]->id], true);
    for (size_t i = 0; i < snapshot->n_touching; i++)
        flip(&self->touches[snapshot->touching[i]->shape_a][snapshot->touching[i]->shape_b], true);
    for (size_t i = 0; i < snapshot->n_events; i++) {
        const Orrery__V1__Event *event = snapshot->events[i];
        assert_true(event->has_tick && event->tick <= snapshot->tick);
        flip(&self->touches[event->shape_a][event->shape_b],
             event->kind == KIND(CONTACT_BEGAN) || event->kind == KIND(SENSOR_ENTERED));
    }
}

// The model

static const Orrery__V1__Body *description(size_t index)
{
    return the.truth.snapshot.added_bodies[index]->body;
}

// Boxes are static and never turn.
static double distance_to(size_t index, const double point[3])
{
    const Orrery__V1__Shape *shape = description(index)->shapes[0];
    if (shape->geometry_case == ORRERY__V1__SHAPE__GEOMETRY_PLANE)
        return 0;
    const orr_vec3 at = the.truth.bodies[index].state.position;
    double gap[] = {fabs(at.x - point[0]), fabs(at.y - point[1]), fabs(at.z - point[2])};
    for (size_t i = 0; shape->geometry_case == ORRERY__V1__SHAPE__GEOMETRY_BOX && i < 3; i++)
        gap[i] = fmax(gap[i] - shape->box->half_extents[i], 0);
    return hypot(gap[0], hypot(gap[1], gap[2])) - size_of(shape);
}

static bool is_allowed(const watcher *self, size_t index)
{
    for (size_t i = 0; self->user && i < the.truth.body_count; i++) {
        const orr_vec3 eye = the.truth.bodies[i].state.position;
        if (description(i)->owner && strcmp(description(i)->owner, self->user) == 0 &&
            distance_to(index, (double[]){eye.x, eye.y, eye.z}) <= view_radius)
            return true;
    }
    return !self->user;
}

static void follow(watcher *self)
{
    for (size_t i = 0; i < the.truth.body_count; i++) {
        const orr_vec3 at = the.truth.bodies[i].state.position;
        if (the.truth.bodies[i].id == self->followed && is_allowed(self, i)) {
            memcpy(self->centre, (double[]){at.x, at.y, at.z}, sizeof self->centre);
            self->has_centre = true;
        }
    }
}

static bool should_hold(const watcher *self, size_t index, bool held)
{
    return is_allowed(self, index) &&
           (isinf(self->radius) || (self->has_centre && distance_to(index, self->centre) <=
                                                            self->radius * (held ? 1.1 : 1)));
}

static void check_state(const watcher *self, size_t index)
{
    const world_body *body = &the.truth.bodies[index];
    const view_body *seen = view_get(&self->client->view, body->id);
    const double tolerance = 2e-6 + (self->compact ? 0.5 / 512 : 0);
    assert_near((double)seen->position[0], body->state.position.x, tolerance);
    assert_near((double)seen->position[1], body->state.position.y, tolerance);
    assert_near((double)seen->position[2], body->state.position.z, tolerance);
    const orr_quat q = body->state.rotation;
    const double cosine = q.x * (double)seen->rotation[0] + q.y * (double)seen->rotation[1] +
                          q.z * (double)seen->rotation[2] + q.w * (double)seen->rotation[3];
    assert_near(fabs(cosine), 1, self->compact ? 2e-5 : 1e-6);
    assert_int_equal(seen->awake, body->state.awake);
    assert_near(self->sizes[body->id], size_of(description(index)->shapes[0]), 0);
    assert_int_equal(self->tags[body->id], description(index)->tag[0]);
}

static size_t count_set(const bool *flags, size_t count)
{
    size_t set = 0;
    for (const bool *at = flags; (at = memchr(at, true, count - (size_t)(at - flags))); at++)
        set++;
    return set;
}

static bool holds_both(const watcher *self, uint32_t a, uint32_t b)
{
    return view_has(&self->client->view, a) && view_has(&self->client->view, b);
}

static void check_ties_and_touches(const watcher *self)
{
    const Orrery__V1__Snapshot *all = &the.truth.snapshot;
    size_t ties = 0;
    size_t touches = 0;
    for (size_t i = 0; i < all->n_added_joints; i++) {
        const Orrery__V1__Joint *joint = all->added_joints[i]->joint;
        const bool held = self->joints[all->added_joints[i]->id];
        assert_int_equal(held, holds_both(self, joint->a->id, joint->b->id));
        ties += held;
    }
    for (size_t i = 0; i < all->n_added_forces; i++) {
        const Orrery__V1__Spring *spring = all->added_forces[i]->force->spring;
        const bool held = self->forces[all->added_forces[i]->id];
        assert_int_equal(held, holds_both(self, spring->a->id, spring->b->id));
        ties += held;
    }
    for (size_t i = 0; i < all->n_touching; i++) {
        const Orrery__V1__Event *touch = all->touching[i];
        const bool held = self->touches[touch->shape_a][touch->shape_b];
        assert_int_equal(held, holds_both(self, touch->body_a, touch->body_b));
        touches += held;
    }
    assert_int_equal(count_set(self->joints, MOST_IDS) + count_set(self->forces, MOST_IDS), ties);
    for (uint32_t shape = 1; shape <= the.last_id; shape++)
        touches -= count_set(self->touches[shape], the.last_id + 1);
    assert_int_equal(touches, 0);
    the.joints += ties;
    the.touches += all->n_touching;
}

static void check(watcher *self)
{
    const view *seen = &self->client->view;
    const bool was_checked_last_time = seen->snapshots == self->checked_snapshots + 1;
    self->checked_snapshots = seen->snapshots;
    follow(self);
    size_t held_count = 0;
    for (size_t i = 0; i < the.truth.body_count; i++) {
        const uint32_t id = the.truth.bodies[i].id;
        const bool held = view_has(seen, id);
        assert_int_equal(held, should_hold(self, i, was_checked_last_time ? self->held[id] : held));
        assert_false(self->ended[id]);
        self->held[id] = held;
        held_count += held;
        if (held)
            check_state(self, i);
    }
    assert_int_equal(seen->body_count, held_count);
    check_ties_and_touches(self);
    the.checks++;
}

// Random acts. Many name a body that has gone, and are refused.

static double anywhere(void)
{
    return random_between(&the.seed, -half_width, half_width);
}

static uint32_t any_body(void)
{
    return 2 + random_below(&the.seed, the.last_id - 1);
}

static const char *any_owner(void)
{
    static const char *const owners[] = {"ann", "bob", "cy", "cy", "cy", "cy", "cy", "cy", "cy"};
    return owners[random_below(&the.seed, sizeof owners / sizeof *owners)];
}

static void spawn(void)
{
    static const char *const kinds[] = {
        "'motion': 'static', 'shapes': [{'box': {'half_extents': [4, 0.2, 0.3]}}]",
        "'motion': 'static', 'shapes': [{'sensor': true, 'sphere': {'radius': 2}}]",
        "'contact_events': true, 'velocity': [5, 0, -3], " BALL,
        "'contact_events': true, 'velocity': [-4, 0, 4], " BALL, "'contact_events': true, " BALL};
    const double x = anywhere();
    const double z = anywhere();
    const char *owner = any_owner();
    the.last_id = ask(the.admin,
                      "'command': {'spawn': {'tag': 'a', 'owner': '%s', "
                      "'position': [%g, 0.6, %g], %s}}",
                      owner, x, z, kinds[random_below(&the.seed, 5)])
                      ->id;
}

static void change_room(void)
{
    const uint32_t body = any_body();
    const uint32_t other = any_body();
    const double x = anywhere();
    const double z = anywhere();
    const char *owner = any_owner();
    talker *admin = the.admin;
    switch (random_below(&the.seed, 10)) {
    case 0:
    case 1:
        spawn();
        break;
    case 2:
        try_to(admin, "'command': {'remove': {'body': %u}}", body);
        break;
    case 3:
        try_to(admin, "'command': {'remove': {'%s': %u}}", x > 0 ? "joint" : "force", body / 4 + 1);
        break;
    case 4:
        try_to(admin, "'command': {'add_joint': {'a': %u, 'b': %u, 'cable': {'length': 99}}}", body,
               other);
        break;
    case 5:
        try_to(admin, "'command': {'add_force': {'spring': {'a': %u, 'b': %u, 'stiffness': 1}}}",
               body, other);
        break;
    case 6:
        try_to(admin, "'command': {'set_shape': {'body': %u, 'to': {'sphere': {'radius': %g}}}}",
               body, 0.3 + fabs(x) / 10);
        break;
    case 7:
        try_to(admin, "'command': {'set_body': {'body': %u, 'tag': '%c', 'owner': '%s'}}", body,
               'a' + other % 26, owner);
        break;
    default:
        try_to(admin, "'command': {'set_state': {'body': %u, 'position': [%g, 1, %g]}}", body, x,
               z);
    }
}

static const char *choose_interest(watcher *self)
{
    static char text[128];
    const uint32_t choice = random_below(&the.seed, 5);
    self->radius = choice == 0 ? (double)INFINITY : 2 + random_below(&the.seed, 12);
    self->followed = choice > 2 ? any_body() : 0;
    self->has_centre = !self->followed;
    self->centre[0] = round(anywhere());
    self->centre[1] = 1;
    self->centre[2] = round(anywhere());
    if (choice == 0)
        return "{}";
    if (self->followed)
        snprintf(text, sizeof text, "{'body': %u, 'radius': %g}", self->followed, self->radius);
    else
        snprintf(text, sizeof text, "{'point': [%g, 1, %g], 'radius': %g}", self->centre[0],
                 self->centre[2], self->radius);
    return text;
}

static void join(watcher *self, size_t number)
{
    static const char *const users[WATCHERS] = {[2] = "ann", [5] = "bob"};
    static const uint32_t rates[] = {60, 30, 7};
    self->client = rig_connect(the.rig);
    self->client->on_snapshot = note_snapshot;
    self->user = users[number];
    self->compact = number % 2;
    self->radius = INFINITY;
    tell(self->client, "'hello': {'version': 1, 'user': '%s'}", self->user ? self->user : "guest");
    ask(self->client,
        "'join': {'room': 'field', 'role': '%s', 'encoding': '%s', 'snapshot_rate': %u, "
        "'events': true, 'interest': %s}",
        self->user ? "player" : "spectator", self->compact ? "compact" : "plain", rates[number % 3],
        number < 2 ? "{}" : choose_interest(self));
}

// Only those that follow nothing stall, since the model must see each place that a centre has.
static void change_watcher(watcher *self, uint64_t round)
{
    if (self->stalled_until == round)
        rig_let_read(self->client, SIZE_MAX);
    if (self->stalled_until >= round || random_below(&the.seed, 20) > 0)
        return;
    if (!self->followed && random_below(&the.seed, 3) == 0) {
        self->stalled_until = round + 1 + random_below(&the.seed, 20);
        rig_let_read(self->client, 0);
    } else {
        ask(self->client, "'set_interest': %s", choose_interest(self));
    }
}

static void play_round(uint64_t round)
{
    for (size_t i = 0; i < WATCHERS; i++) {
        watcher *each = &the.watchers[i];
        if (each->client)
            change_watcher(each, round);
        else if (round > 20 * i)
            join(each, i);
    }
    // What was sent at once, on joining or on reading again, saw the room as the last round did.
    rig_settle(the.rig);
    for (size_t i = 0; i < WATCHERS; i++)
        if (the.watchers[i].client && the.watchers[i].client->view.keyframes > 0 &&
            the.watchers[i].checked_snapshots == 0)
            check(&the.watchers[i]);
    for (uint32_t count = random_below(&the.seed, 4); count > 0; count--)
        change_room();

    const uint64_t tick = world_tick(the.world);
    while (world_tick(the.world) == tick)
        rig_run_for(the.rig, 4 * NS_PER_MS);
    wire_arena_release(&the.arena);
    assert_true(world_changes_since(the.world, WORLD_FROM_NOTHING, &the.arena, &the.truth));
    assert_true(world_list_touching(the.world, &the.arena, &the.truth.snapshot));
    for (size_t i = 0; i < WATCHERS; i++) {
        watcher *each = &the.watchers[i];
        if (each->client && each->client->view.tick == world_tick(the.world))
            check(each);
    }
}

static void each_view_equals_the_models_at_every_snapshot(void **state)
{
    the.rig = *state;
    the.seed = 6;
    the.arena.limit_bytes = SIZE_MAX;
    the.world = rig_open_room(the.rig, "field",
                              "'players': {'view_radius': 6}, 'bodies': [{'tag': 'a', "
                              "'motion': 'static', 'shapes': [{'plane': {}}]}]");
    the.admin = rig_member(the.rig, "field", "admin", 0);
    for (int i = 0; i < FIRST_BODIES; i++)
        spawn();
    for (uint64_t round = 0; round < ROUNDS; round++)
        play_round(round);
    wire_arena_release(&the.arena);
    assert_true(the.checks > ROUNDS * WATCHERS / 3);
    assert_true(the.returns > 100 && the.joints > 100 && the.touches > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {rig_test(each_view_equals_the_models_at_every_snapshot)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
