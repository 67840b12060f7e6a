// The mirror holds what the snapshots describe.
#include <stdio.h>
#include <string.h>

#include "play_server.h"

static orr_client *client_in_a_yard(void)
{
    orr_client *client = joined_client(NULL);
    say(client, "{'snapshot':{'tick':7,'keyframe':true,'added_bodies':["
                "{'id':1,'first_shape_id':1,'body':{'motion':'static','shapes':[{'plane':{}}]}},"
                "{'id':4,'first_shape_id':8,'body':{'name':'lámpa','shapes':["
                "{'name':'pole','capsule':{'radius':0.5,'half_height':2},'rotation':[0,3,0,4]},"
                "{'box':{'half_extents':[1,2,3]},'position':[0,-2,0]},{'sphere':{'radius':6}}]}}],"
                "'added_joints':[{'id':2,'joint':{'name':'hook','a':4,'ball':{}},"
                "'local_anchor_a':[0,1,0],'local_anchor_b':[0,9,0]}],"
                "'plain':{'ids':[1,4],'positions':[0,0,0,1,2,3],'rotations':[0,0,0,1,0,1,0,0],"
                "'velocities':[0,0,0,4,5,6],'angular_velocities':[0,0,0,7,8,9],'asleep':[1]}}}");
    assert_int_equal(drain(client), ORR_CLIENT_EVENT_SNAPSHOT);
    return client;
}

static void a_keyframe_gives_bodies_shapes_and_joints(void **state)
{
    (void)state;
    orr_client *client = client_in_a_yard();
    assert_string_equal(orr_client_joined_room(client)->name, "yard");
    const orr_client_body *ground = orr_client_body_at(client, 0);
    assert_true(!ground->name && !ground->awake && ground->motion == ORR_CLIENT_MOTION_STATIC);
    assert_int_equal(orr_client_shape_at(ground, 0)->kind, ORR_CLIENT_SHAPE_PLANE);

    const orr_client_body *lamp = orr_client_find_body(client, orr_client_by_name("lámpa"));
    assert_ptr_equal(lamp, orr_client_find_body(client, orr_client_by_id(4)));
    assert_true(lamp->awake && lamp->first_tick == 7 && lamp->shape_count == 3);
    assert_memory_equal(&lamp->pose, (&(orr_client_pose){{1, 2, 3}, {0, 1, 0, 0}}),
                        sizeof lamp->pose);
    assert_true(lamp->velocity[1] == 5 && lamp->angular_velocity[2] == 9);

    const orr_client_shape *pole = orr_client_shape_at(lamp, 0),
                           *box = orr_client_shape_at(lamp, 1);
    assert_string_equal(pole->name, "pole");
    assert_true(pole->kind == ORR_CLIENT_SHAPE_CAPSULE && pole->radius == 0.5 &&
                pole->half_height == 2);
    assert_near(pole->pose.rotation[1], 3.0 / 5, 1e-15);
    assert_true(box->id == 9 && box->half_extents[2] == 3 && box->pose.position[1] == -2 &&
                box->pose.rotation[3] == 1);
    assert_near(orr_client_shape_at(lamp, 2)->radius, 6, 0);

    const orr_client_joint *hook = orr_client_joint_at(client, 0);
    assert_string_equal(hook->name, "hook");
    assert_true(hook->kind == ORR_CLIENT_JOINT_BALL && hook->body_a == 4 && hook->body_b == 0 &&
                hook->anchor_a[1] == 1 && hook->anchor_b[1] == 9);

    assert_null(orr_client_shape_at(lamp, 3));
    assert_null(orr_client_body_at(client, 2));
    assert_null(orr_client_joint_at(client, 1));
    assert_null(orr_client_find_body(client, orr_client_by_name("lamp")));
    orr_client_destroy(client);
}

static void a_body_that_comes_and_goes_in_one_snapshot_has_both_events(void **state)
{
    (void)state;
    orr_client *client = client_in_a_yard();
    say(client, "{'snapshot':{'tick':9,'added_bodies':[{'id':5,'body':{'name':'spark'}}],"
                "'removed_bodies':[{'id':5,'cause':'left_bounds'}]}}");
    assert_string_equal(expect_event(client, ORR_CLIENT_EVENT_BODY_ADDED)->body->name, "spark");
    const orr_client_event *removal = expect_event(client, ORR_CLIENT_EVENT_BODY_REMOVED);
    assert_string_equal(removal->body->name, "spark");
    assert_true(removal->left_bounds);
    assert_int_equal(expect_event(client, ORR_CLIENT_EVENT_SNAPSHOT)->tick, 9);
    assert_int_equal(orr_client_body_count(client), 2);
    orr_client_destroy(client);
}

static void a_body_that_leaves_the_view_comes_back_with_its_id_and_its_new_owner(void **state)
{
    (void)state;
    orr_client *client = client_in_a_yard();
    say(client, "{'snapshot':{'tick':8,'removed_joints':[2],'added_bodies':[{'id':9}],"
                "'removed_bodies':[{'id':4,'cause':'left_view'}]}}");
    expect_event(client, ORR_CLIENT_EVENT_BODY_ADDED);
    const orr_client_event *removal = expect_event(client, ORR_CLIENT_EVENT_BODY_REMOVED);
    assert_true(removal->left_view && !removal->left_bounds);
    drain(client);

    say(client, "{'snapshot':{'tick':20,'added_bodies':[{'id':4,'body':{'owner':'ann'}}],"
                "'added_joints':[{'id':2,'joint':{'a':4,'ball':{}}}],"
                "'plain':{'ids':[4],'positions':[50,0,0],'rotations':[0,0,0,1]}}}");
    const orr_client_body *lamp = expect_event(client, ORR_CLIENT_EVENT_BODY_ADDED)->body;
    drain(client);
    assert_ptr_equal(orr_client_body_at(client, 1), lamp);
    assert_string_equal(lamp->owner, "ann");
    assert_near(orr_client_interpolate(lamp, 14).position[0], 50, 0);
    assert_int_equal(orr_client_joint_count(client), 1);

    say(client, "{'snapshot':{'tick':21,'changed_bodies':[{'id':4,'body':{'shared':true}}]}}");
    assert_ptr_equal(expect_event(client, ORR_CLIENT_EVENT_BODY_CHANGED)->body, lamp);
    assert_true(lamp->shared && !lamp->owner);
    orr_client_destroy(client);
}

static void a_later_keyframe_reports_only_the_difference(void **state)
{
    (void)state;
    orr_client *client = client_in_a_yard();
    const orr_client_body *lamp = orr_client_body_at(client, 1);
    say(client, "{'snapshot':{'tick':99,'keyframe':true,'added_bodies':[{'id':4},{'id':6}]}}");
    assert_int_equal(expect_event(client, ORR_CLIENT_EVENT_BODY_ADDED)->body->id, 6);
    assert_int_equal(expect_event(client, ORR_CLIENT_EVENT_BODY_REMOVED)->body->id, 1);
    expect_event(client, ORR_CLIENT_EVENT_SNAPSHOT);
    assert_ptr_equal(orr_client_body_at(client, 0), lamp);
    assert_int_equal(orr_client_joint_count(client), 0);
    orr_client_destroy(client);
}

static void leaving_or_losing_the_room_empties_the_mirror(void **state)
{
    (void)state;
    const char *endings[] = {"{'reply':{'sequence':2}}",
                             "{'room_closed':{'reason':{'code':'room_closed'}}}"};
    for (int i = 0; i < 2; i++) {
        orr_client *client = client_in_a_yard();
        orr_client_leave(client);
        hear(client);
        say(client, "%s", endings[i]);
        assert_int_equal(drain(client), i ? ORR_CLIENT_EVENT_ROOM_CLOSED : ORR_CLIENT_EVENT_REPLY);
        assert_null(orr_client_joined_room(client));
        assert_int_equal(orr_client_body_count(client) + orr_client_joint_count(client), 0);
        orr_client_destroy(client);
    }
}

enum {
    MODEL_IDS = 120
};

/// A room as plain arrays by id, and what the events have said of it.
typedef struct model {
    enum {
        UNBORN,
        ALIVE,
        GONE
    } life[MODEL_IDS];
    int x[MODEL_IDS];
    bool announced[MODEL_IDS];
} model;

#define APPEND(list, ...)                                                                          \
    (snprintf((list) + strlen(list), sizeof(list) - strlen(list), __VA_ARGS__))

// Ids are born in any order, as they are for a client that sees only part of a room.
static void send_random_snapshot(orr_client *client, model *room, int tick, uint64_t *seed)
{
    bool keyframe = tick == 0 || random_below(seed, 8) == 0;
    char added[2048] = "", removed[2048] = "", ids[1024] = "", positions[2048] = "",
         rotations[2048] = "";
    for (int id = 1; id < MODEL_IDS; id++) {
        bool turn = random_below(seed, 16) == 0, born = turn && room->life[id] == UNBORN;
        room->life[id] += turn && room->life[id] != GONE;
        if (!keyframe && turn && room->life[id] == GONE && room->announced[id])
            APPEND(removed, "{'id':%d},", id);
        if (room->life[id] != ALIVE)
            continue;
        if (born || keyframe)
            APPEND(added, "{'id':%d},", id);
        if (born || keyframe || random_below(seed, 2)) {
            room->x[id] = (int)random_below(seed, 1000);
            APPEND(ids, "%d,", id);
            APPEND(positions, "%d,0,0,", room->x[id]);
            APPEND(rotations, "0,0,0,1,");
        }
    }
    say(client,
        "{'snapshot':{'tick':%d,'keyframe':%s,'added_bodies':[%s],'removed_bodies':[%s],"
        "'plain':{'ids':[%s],'positions':[%s],'rotations':[%s]}}}",
        tick, keyframe ? "true" : "false", added, removed, ids, positions, rotations);
}

static void check_against_model(orr_client *client, model *room)
{
    for (const orr_client_event *event; (event = orr_client_poll(client, clock_us));) {
        assert_int_equal(event->status, ORR_CLIENT_OK);
        if (event->body) {
            bool added = event->kind == ORR_CLIENT_EVENT_BODY_ADDED;
            assert_int_not_equal(room->announced[event->body->id], added);
            room->announced[event->body->id] = added;
        }
    }
    size_t index = 0;
    for (uint32_t id = 1; id < MODEL_IDS; id++) {
        const orr_client_body *body = orr_client_find_body(client, orr_client_by_id(id));
        assert_int_equal(body != NULL, room->life[id] == ALIVE);
        assert_int_equal(body != NULL, room->announced[id]);
        if (body) {
            assert_ptr_equal(body, orr_client_body_at(client, index++));
            assert_near(body->pose.position[0], room->x[id], 0);
        }
    }
    assert_int_equal(orr_client_body_count(client), index);
}

static void the_mirror_and_its_events_follow_a_random_room(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < 20; round++) {
        uint64_t seed = round;
        model room = {0};
        orr_client *client = joined_client(NULL);
        for (int tick = 0; tick < 40; tick++) {
            send_random_snapshot(client, &room, tick, &seed);
            check_against_model(client, &room);
        }
        orr_client_destroy(client);
    }
}

static void rods_cables_and_forces_come_and_go(void **state)
{
    (void)state;
    orr_client *client = client_in_a_yard();
    say(client, "{'snapshot':{'tick':8,'added_joints':[{'id':3,'joint':{'a':4,'rod':{'length':2}}},"
                "{'id':5,'joint':{'a':4,'b':1,'cable':{'length':3}}}],'added_forces':["
                "{'id':1,'force':{'bungee':{'a':4,'offset_a':[0,1,0],'anchor':[0,7,0],"
                "'rest_length':6}}},{'id':2,'force':{'name':'pond','body':4,'buoyancy':{'level':2},"
                "'region':{'position':[5,0,0],'box':{'half_extents':[1,2,3]}}}}]}}");
    drain(client);
    const orr_client_joint *rod = orr_client_joint_at(client, 1),
                           *cable = orr_client_joint_at(client, 2);
    assert_true(rod->kind == ORR_CLIENT_JOINT_ROD && rod->length == 2);
    assert_true(cable->kind == ORR_CLIENT_JOINT_CABLE && cable->length == 3 && cable->body_b == 1);
    const orr_client_force *bungee = orr_client_force_at(client, 0),
                           *pond = orr_client_force_at(client, 1);
    assert_true(bungee->kind == ORR_CLIENT_FORCE_BUNGEE && bungee->body_a == 4 &&
                bungee->anchor_a[1] == 1 && bungee->anchor_b[1] == 7 && bungee->rest_length == 6 &&
                !bungee->region);
    assert_string_equal(pond->name, "pond");
    assert_true(pond->kind == ORR_CLIENT_FORCE_BUOYANCY && pond->level == 2 && pond->body_a == 4);
    assert_true(pond->region->kind == ORR_CLIENT_SHAPE_BOX && pond->region->half_extents[2] == 3 &&
                pond->region->pose.position[0] == 5 && pond->region->pose.rotation[3] == 1);

    say(client, "{'snapshot':{'tick':9,'removed_forces':[1]}}");
    drain(client);
    assert_true(orr_client_force_count(client) == 1 && orr_client_force_at(client, 0)->id == 2);
    say(client, "{'snapshot':{'tick':10,'removed_forces':[1]}}");
    expect_end(client, ORR_CLIENT_PROTOCOL, "force 1 removed but never added");
}

static void a_changed_shape_has_an_event_even_if_only_a_keyframe_shows_it(void **state)
{
    (void)state;
    orr_client *client = client_in_a_yard();
    const orr_client_shape *pole = orr_client_shape_at(orr_client_body_at(client, 1), 0);
    say(client, "{'snapshot':{'tick':8,'changed_shapes':[{'id':8,'body':4,'shape':"
                "{'name':'pole','ellipsoid':{'radii':[1,2,3]}}}]}}");
    const orr_client_event *event = expect_event(client, ORR_CLIENT_EVENT_SHAPE_CHANGED);
    assert_true(event->body->id == 4 && event->shape == pole);
    assert_true(pole->kind == ORR_CLIENT_SHAPE_ELLIPSOID && pole->radii[2] == 3 &&
                pole->radius == 0);
    assert_string_equal(pole->name, "pole");
    expect_event(client, ORR_CLIENT_EVENT_SNAPSHOT);

    say(client,
        "{'snapshot':{'tick':9,'keyframe':true,'added_bodies':["
        "{'id':1,'first_shape_id':1,'body':{'motion':'static','shapes':[{'plane':{}}]}},"
        "{'id':4,'first_shape_id':8,'body':{'name':'lámpa','shapes':["
        "{'ellipsoid':{'radii':[1,2,3]}},"
        "{'box':{'half_extents':[1,2,3]},'position':[0,-2,0]},{'sphere':{'radius':7}}]}}]}}");
    assert_near(expect_event(client, ORR_CLIENT_EVENT_SHAPE_CHANGED)->shape->radius, 7, 0);
    expect_event(client, ORR_CLIENT_EVENT_SNAPSHOT);

    say(client,
        "{'snapshot':{'tick':10,'changed_shapes':[{'id':7,'body':4,'shape':{'plane':{}}}]}}");
    expect_end(client, ORR_CLIENT_PROTOCOL, "shape 7 changed but never added");
}

static void change_outline(orr_client *client, const char *fields)
{
    say(client,
        "{'snapshot':{'tick':8,'changed_shapes':[{'id':8,'body':4,'shape':{'outline':{%s}}}]}}",
        fields);
}

static void an_outline_has_the_same_edges_in_either_form_and_survives_short_lists(void **state)
{
    (void)state;
    orr_client *client = client_in_a_yard();
    change_outline(client, "'points':[0,0,4,0,0,3,0,0]");
    const orr_client_shape *shape = expect_event(client, ORR_CLIENT_EVENT_SHAPE_CHANGED)->shape;
    assert_int_equal(shape->edge_count, 3);
    assert_true(shape->edges[1].from[0] == 4 && shape->edges[1].to[1] == 3);
    expect_event(client, ORR_CLIENT_EVENT_SNAPSHOT);
    change_outline(client, "'start':[0,0,0],'edges':[{'to':[4,0,0]},{'to':[0,3]},{'to':[0,0]}]");
    expect_event(client, ORR_CLIENT_EVENT_SNAPSHOT);

    change_outline(client, "'points':[1]");
    assert_int_equal(expect_event(client, ORR_CLIENT_EVENT_SHAPE_CHANGED)->shape->edge_count, 0);
    expect_event(client, ORR_CLIENT_EVENT_SNAPSHOT);
    change_outline(client, "'edges':[{'to':[1],'radii':[2]}]");
    assert_int_equal(expect_event(client, ORR_CLIENT_EVENT_SHAPE_CHANGED)->shape->edge_count, 1);
    orr_client_destroy(client);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_keyframe_gives_bodies_shapes_and_joints),
        cmocka_unit_test(a_body_that_comes_and_goes_in_one_snapshot_has_both_events),
        cmocka_unit_test(a_body_that_leaves_the_view_comes_back_with_its_id_and_its_new_owner),
        cmocka_unit_test(a_later_keyframe_reports_only_the_difference),
        cmocka_unit_test(rods_cables_and_forces_come_and_go),
        cmocka_unit_test(a_changed_shape_has_an_event_even_if_only_a_keyframe_shows_it),
        cmocka_unit_test(an_outline_has_the_same_edges_in_either_form_and_survives_short_lists),
        cmocka_unit_test(leaving_or_losing_the_room_empties_the_mirror),
        cmocka_unit_test(the_mirror_and_its_events_follow_a_random_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
