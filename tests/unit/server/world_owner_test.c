// Bodies' owners, and a scene's terms for its players.
#include <stdio.h>

#include "scenes/scene_load.h"
#include "unit/server/world_fixture.h"
#include "world/players.h"

// So that it stays a word in JSON.
#undef true

#define USERS 5
#define MOST_BODIES 400

static size_t count_owned(const world *room, const char *user)
{
    size_t count = 0;
    world_owned_bodies(room, user, &count);
    return count;
}

static void check_lists(const world *room, const int *owner_of, uint32_t last_id)
{
    for (int user = 0; user < USERS; user++) {
        const char name[] = {(char)('a' + user), '\0'};
        size_t count = 0;
        const uint32_t *ids = world_owned_bodies(room, name, &count);
        size_t seen = 0;
        for (uint32_t id = 1; id <= last_id; id++) {
            if (owner_of[id] != user)
                continue;
            assert_true(seen < count);
            assert_int_equal(ids[seen++], id);
            assert_string_equal(world_body_owner(room, id), name);
        }
        assert_int_equal(seen, count);
    }
}

static void each_user_s_list_follows_spawns_gifts_and_removals(void **state)
{
    (void)state;
    enum {
        NOBODY = USERS,
        GONE
    };
    world *room = make_world(JSON({PARTICLES}));
    int owner_of[MOST_BODIES + 1];
    uint32_t last_id = 0;
    uint64_t seed = 6;
    while (last_id < MOST_BODIES) {
        const int user = (int)random_below(&seed, USERS + 1);
        const char name[] = {(char)(user == NOBODY ? '\0' : 'a' + user), '\0'};
        const uint32_t id = last_id ? 1 + random_below(&seed, last_id) : 0;
        const uint64_t choice = id && owner_of[id] != GONE ? random_below(&seed, 3) : 0;
        char json[100];
        if (choice == 0) {
            snprintf(json, sizeof json, "{\"spawn\": {\"mass\": 1, \"owner\": \"%s\"}}", name);
            owner_of[++last_id] = user;
        } else if (choice == 1) {
            snprintf(json, sizeof json, "{\"set_body\": {\"body\": %u, \"owner\": \"%s\"}}", id,
                     name);
            owner_of[id] = user;
        } else {
            snprintf(json, sizeof json, "{\"remove\": {\"body\": %u}}", id);
            owner_of[id] = GONE;
        }
        apply(room, json);
        check_lists(room, owner_of, last_id);
    }
}

// clang-format off
static void snapshots_tell_of_owners_and_of_their_changes(void **state)
{
    (void)state;
    world *room = make_world(JSON({"bodies": [{"owner": "ann", ROUND}, {"owner": "", ROUND}]}));
    const Orrery__V1__Snapshot keyframe = keyframe_of(room);
    assert_string_equal(keyframe.added_bodies[0]->body->owner, "ann");
    assert_null(keyframe.added_bodies[1]->body->owner);

    const uint64_t before = world_revision(room);
    apply(room, JSON({"set_body": {"body": 1, "colour": "#ffffff"}}));
    assert_string_equal(world_body_owner(room, 1), "ann");
    apply(room, JSON({"set_body": {"body": 1, "owner": "", "shared": true}}));
    const Orrery__V1__Body *changed = changes_since(room, before).snapshot.changed_bodies[0]->body;
    assert_null(changed->owner);
    assert_true(changed->shared);
    assert_null(world_body_owner(room, 1));
}

static void a_body_that_is_refused_or_lost_belongs_to_nobody(void **state)
{
    (void)state;
    world *room = make_world(JSON({PARTICLES, "bodies": [
        {"name": "r-5", "owner": "ann", "mass": 1, "position": [3999, 0, 0], "velocity": [99, 0, 0]}]}));
    COMMAND_REFUSED(room, INVALID, "spawn.mass", {"spawn": {"owner": "bob", "mass": -1}});
    COMMAND_REFUSED(room, INVALID, "spawn.owner", {"spawn": {"owner": "b\nb", "mass": 1}});
    COMMAND_REFUSED(room, INVALID, "set_body.colour",
                    {"set_body": {"body": 1, "owner": "bob", "colour": "red"}});
    COMMAND_REFUSED(room, NAME_TAKEN, "add_rope", {"add_rope": {"name": "r", "owner": "bob",
                    "start": {"position": [0, 0, 0]}, "end": {"position": [1, 0, 0]}}});
    assert_int_equal(count_owned(room, "bob"), 0);
    assert_int_equal(count_owned(room, "ann"), 1);
    step(room, 2);
    assert_int_equal(count_owned(room, "ann"), 0);
}

static void a_rope_s_free_knots_take_its_owner(void **state)
{
    (void)state;
    world *room = make_world(JSON({PARTICLES, "ropes": [{"owner": "ann", "links": 4,
        "start": {"position": [0, 0, 0]}, "end": {"position": [1, 0, 0]}}]}));
    assert_int_equal(count_owned(room, "ann"), 3);
}

static void every_built_in_body_that_can_be_pushed_is_shared(void **state)
{
    (void)state;
    for (size_t i = 0; i < builtin_scene_count; i++) {
        world *room = load_builtin(builtin_scenes[i].name);
        const Orrery__V1__Snapshot keyframe = keyframe_of(room);
        for (size_t b = 0; !world_player_terms(room)->are_stated && b < keyframe.n_added_bodies; b++) {
            const Orrery__V1__Body *body = keyframe.added_bodies[b]->body;
            assert_int_equal(body->shared, body->motion == ORRERY__V1__MOTION__MOTION_DYNAMIC);
        }
    }
}

static void bad_terms_are_refused_with_their_place(void **state)
{
    (void)state;
    SCENE_REFUSED(INVALID, "players.capacity: must be above 0", {"players": {"capacity": 0}});
    SCENE_REFUSED(INVALID, "players.grace: must be from 0 to 3600", {"players": {"grace": -1}});
    SCENE_REFUSED(INVALID, "players.close_when_empty", {"players": {"close_when_empty": 1e12}});
    SCENE_REFUSED(INVALID, "players.view_radius", {"players": {"view_radius": 0}});
    SCENE_REFUSED(INVALID, "players.max_impulse", {"players": {"max_impulse": -1}});
    SCENE_REFUSED(INVALID, "players.max_force", {"players": {"max_force": 1e200}});
    SCENE_REFUSED(INVALID, "players.max_command_rate", {"players": {"max_command_rate": 0}});
    SCENE_REFUSED(INVALID, "players.commands[1]: unknown command \"impluse\"",
                  {"players": {"commands": ["setForce", "impluse"]}});
    SCENE_REFUSED(INVALID, "players.commands[0]: \"add_force\" is only for admins",
                  {"players": {"commands": ["add_force"]}});
}

static void default_terms_scale_with_the_scene_s_units(void **state)
{
    (void)state;
    const player_terms *terms = world_player_terms(
        make_world(JSON({"units_per_metre": 100, "players": {"max_force": 7}})));
    assert_true(terms->max_impulse == 1e6 && terms->max_speed == 1e4);
    assert_true(terms->max_spawn_radius == 500 && terms->max_spawn_mass == 1e4);
    assert_true(terms->max_force == 7);
}

// clang-format on

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(each_user_s_list_follows_spawns_gifts_and_removals),
        WORLD_TEST(snapshots_tell_of_owners_and_of_their_changes),
        WORLD_TEST(a_body_that_is_refused_or_lost_belongs_to_nobody),
        WORLD_TEST(a_rope_s_free_knots_take_its_owner),
        WORLD_TEST(every_built_in_body_that_can_be_pushed_is_shared),
        WORLD_TEST(bad_terms_are_refused_with_their_place),
        WORLD_TEST(default_terms_scale_with_the_scene_s_units),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
