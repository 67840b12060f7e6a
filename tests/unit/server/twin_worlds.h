// Makes and restores busy worlds, and holds two of them to being the same.
#ifndef ORRERY_TESTS_UNIT_SERVER_TWIN_WORLDS_H
#define ORRERY_TESTS_UNIT_SERVER_TWIN_WORLDS_H

#include "unit/server/checkpoints.h"
#include "unit/server/churn.h"
#include "world/players.h"

static inline world *keep(world *made)
{
    if (!made)
        fail_msg("%s", the.error.message);
    assert_true(the.world_count < sizeof the.worlds / sizeof *the.worlds);
    return the.worlds[the.world_count++] = made;
}

static inline void destroy_worlds(void)
{
    while (the.world_count > 0)
        world_destroy(the.worlds[--the.world_count]);
    wire_arena_release(&the.arena);
}

static inline world *busy_world(int kind)
{
    return keep(world_create(churn_scene(kind), &the.settings, &the.error));
}

static inline world *restore_exactly(wire_bytes saved)
{
    bool is_exact = false;
    world *copy = world_restore(saved, NULL, &the.settings, &is_exact, &the.error);
    if (!copy)
        fail_msg("%s", the.error.message);
    assert_true(is_exact);
    return copy;
}

static inline void assert_same_message(const ProtobufCMessage *a, const ProtobufCMessage *b)
{
    const wire_bytes packed[] = {pack(a), pack(b)};
    assert_int_equal(packed[0].size, packed[1].size);
    assert_memory_equal(packed[0].data, packed[1].data, packed[0].size);
}

static inline void assert_same_keyframe(world *a, world *b)
{
    world_changes all[] = {changes_since(a, WORLD_FROM_NOTHING),
                           changes_since(b, WORLD_FROM_NOTHING)};
    assert_true(world_list_touching(a, &the.arena, &all[0].snapshot));
    assert_true(world_list_touching(b, &the.arena, &all[1].snapshot));
    assert_same_message(&all[0].snapshot.base, &all[1].snapshot.base);
    assert_int_equal(all[0].body_count, all[1].body_count);
    for (size_t i = 0; i < all[0].body_count; i++) {
        const world_body *bodies[] = {&all[0].bodies[i], &all[1].bodies[i]};
        assert_memory_equal(&bodies[0]->state, &bodies[1]->state, offsetof(orr_body_state, awake));
        assert_int_equal(bodies[0]->state.awake, bodies[1]->state.awake);
        const char *owners[] = {world_body_owner(a, bodies[0]->id),
                                world_body_owner(b, bodies[1]->id)};
        assert_string_equal(owners[0] ? owners[0] : "", owners[1] ? owners[1] : "");
    }
}

static inline void assert_same_facts(world *a, world *b)
{
    const world_info info[] = {world_describe(a), world_describe(b)};
    assert_int_equal(info[0].triangles, info[1].triangles);
    assert_int_equal(info[0].impact_impulses, info[1].impact_impulses);
    assert_int_equal(info[0].impact_truncations, info[1].impact_truncations);
    assert_memory_equal(&info[0].fallbacks, &info[1].fallbacks, sizeof info->fallbacks);
    assert_memory_equal(&info[0].gravity, &info[1].gravity, sizeof info->gravity);
    assert_int_equal(info[0].persistent, info[1].persistent);
    assert_int_equal(info[0].metadata.count, info[1].metadata.count);
    for (size_t i = 0; i < info->metadata.count; i++)
        assert_same_message(&info[0].metadata.entries[i]->base, &info[1].metadata.entries[i]->base);
    assert_same_message(&world_precision(a)->base, &world_precision(b)->base);
    assert_int_equal(world_player_terms(a)->scene_bodies, world_player_terms(b)->scene_bodies);
    assert_int_equal(world_player_terms(a)->capacity, world_player_terms(b)->capacity);
    Orrery__V1__MaterialList materials[2];
    assert_true(world_list_materials(a, &the.arena, &materials[0]));
    assert_true(world_list_materials(b, &the.arena, &materials[1]));
    assert_same_message(&materials[0].base, &materials[1].base);
}

static inline void assert_same_world(world *a, world *b)
{
    assert_int_equal(world_hash(a), world_hash(b));
    assert_same_keyframe(a, b);
    assert_same_facts(a, b);
}

#endif
