// The mirror and the events of a room with meshes, labels, joints and contacts.
#include <math.h>

#include "play_server.h"

#define KEYFRAME(mesh, labels, more)                                                               \
    "{'snapshot':{'tick':7,'keyframe':true,'added_bodies':[{'id':1,'first_shape_id':1,'body':"     \
    "{" labels "'shapes':[{'mesh':{'vertices':[0,0,0,0,0,1,1,0,0],'indices':[" mesh "]}},"         \
    "{'heightfield':{'heights':[1,2,3,4,5,6],'columns':3,'spacing':[2,4]}},"                       \
    "{'heightfield':{'heights':[1,2,3,4]}},{'cone':{'radius':1,'half_height':2},'sensor':true},"   \
    "{'hull':{'points':[0,0,0,1,0,0,0,1,0,0,0,9]}}]}}],"                                           \
    "'added_joints':[{'id':3,'joint':{'a':1,'hinge':{'limit':{'max':2}}},"                         \
    "'local_rotation_a':[0,1,0,0]}]" more "}}"

#define TOUCHING ",'touching':[{'kind':'sensor_entered','body_a':1,'shape_a':4,'body_b':9}]"

static orr_client *client_in_a_level(void)
{
    orr_client *client = joined_client(NULL);
    say(client, KEYFRAME("0,1,2", "'colour':'#102030',", ""));
    assert_int_equal(drain(client), ORR_CLIENT_EVENT_SNAPSHOT);
    return client;
}

static void each_kind_of_shape_comes_with_its_arrays(void **state)
{
    (void)state;
    orr_client *client = client_in_a_level();
    const orr_client_body *body = orr_client_body_at(client, 0);
    const orr_client_shape *mesh = orr_client_shape_at(body, 0),
                           *field = orr_client_shape_at(body, 1),
                           *square = orr_client_shape_at(body, 2),
                           *cone = orr_client_shape_at(body, 3),
                           *hull = orr_client_shape_at(body, 4);
    assert_true(mesh->kind == ORR_CLIENT_SHAPE_MESH && mesh->point_count == 3 &&
                mesh->triangle_count == 1 && mesh->indices[2] == 2 && mesh->points[5] == 1);
    assert_true(field->kind == ORR_CLIENT_SHAPE_HEIGHTFIELD && field->rows == 2 &&
                field->columns == 3 && field->heights[5] == 6 && field->spacing[1] == 4);
    assert_true(square->rows == 2 && square->columns == 2 && square->spacing[0] == 1);
    assert_true(cone->kind == ORR_CLIENT_SHAPE_CONE && cone->half_height == 2 && cone->sensor);
    assert_true(hull->kind == ORR_CLIENT_SHAPE_HULL && hull->point_count == 4 &&
                hull->points[11] == 9);
    orr_client_destroy(client);
}

static void a_later_keyframe_reports_only_what_differs(void **state)
{
    (void)state;
    orr_client *client = client_in_a_level();
    say(client, KEYFRAME("0,1,2", "'colour':'#102030',", TOUCHING));
    assert_true(expect_event(client, ORR_CLIENT_EVENT_SENSOR_ENTERED)->incident->ongoing);
    expect_event(client, ORR_CLIENT_EVENT_SNAPSHOT);
    say(client, KEYFRAME("0,2,1", "'tag':'door',", TOUCHING));
    assert_int_equal(expect_event(client, ORR_CLIENT_EVENT_SHAPE_CHANGED)->shape->indices[1], 2);
    const orr_client_body *body = expect_event(client, ORR_CLIENT_EVENT_BODY_CHANGED)->body;
    assert_null(body->colour);
    assert_string_equal(body->tag, "door");
    expect_event(client, ORR_CLIENT_EVENT_SNAPSHOT);
    orr_client_destroy(client);
}

static void a_mesh_with_a_stray_index_is_not_handed_out(void **state)
{
    (void)state;
    orr_client *client = joined_client(NULL);
    say(client, KEYFRAME("0,1,3", "", ""));
    const orr_client_shape *mesh =
        orr_client_shape_at(expect_event(client, ORR_CLIENT_EVENT_BODY_ADDED)->body, 0);
    assert_true(mesh->kind == ORR_CLIENT_SHAPE_UNKNOWN && mesh->triangle_count == 0);
    orr_client_destroy(client);
}

static void a_changed_joint_takes_the_place_of_the_old(void **state)
{
    (void)state;
    orr_client *client = client_in_a_level();
    const orr_client_joint *hinge = orr_client_joint_at(client, 0);
    assert_true(hinge->kind == ORR_CLIENT_JOINT_HINGE && isinf(hinge->min) && hinge->max == 2 &&
                hinge->motor_max_force == 0 && hinge->rotation_a[1] == 1 &&
                hinge->rotation_b[3] == 1);
    say(client, "{'snapshot':{'tick':8,'changed_joints':[{'id':3,'joint':{'a':1,'hinge':{'motor':{'"
                "speed':5}}}}]}}");
    drain(client);
    hinge = orr_client_joint_at(client, 0);
    assert_true(hinge->motor_speed == 5 && isinf(hinge->motor_max_force));
    assert_int_equal(orr_client_joint_count(client), 1);
    orr_client_destroy(client);
}

static void a_change_to_what_was_never_added_ends_the_connection(void **state)
{
    (void)state;
    orr_client *client = client_in_a_level();
    say(client, "{'snapshot':{'tick':8,'changed_joints':[{'id':4}]}}");
    expect_end(client, ORR_CLIENT_PROTOCOL, "joint 4 changed but never added");
    client = client_in_a_level();
    say(client, "{'snapshot':{'tick':8,'changed_bodies':[{'id':2,'body':{}}]}}");
    expect_end(client, ORR_CLIENT_PROTOCOL, "body 2 changed but never added");
}

static void incidents_come_in_order_before_their_snapshot(void **state)
{
    (void)state;
    orr_client *client = joined_client(NULL);
    say(client, KEYFRAME("0,1,2", "", TOUCHING));
    say(client,
        "{'snapshot':{'tick':9,'events':["
        "{'tick':8,'kind':'contact_began','body_a':1,'body_b':9,'point':[1,2,3],'impulse':4},"
        "{'tick':8},{'tick':9,'kind':'sensor_left','shape_a':4},"
        "{'tick':9,'kind':'joint_broke','joint':3}]}}");
    expect_event(client, ORR_CLIENT_EVENT_BODY_ADDED);
    assert_true(expect_event(client, ORR_CLIENT_EVENT_SENSOR_ENTERED)->incident->ongoing);
    expect_event(client, ORR_CLIENT_EVENT_SNAPSHOT);

    const orr_client_event *event = expect_event(client, ORR_CLIENT_EVENT_CONTACT_BEGAN);
    assert_true(event->tick == 8 && !event->incident->ongoing && event->incident->body_b == 9 &&
                event->incident->point[2] == 3 && event->incident->impulse == 4);
    assert_int_equal(expect_event(client, ORR_CLIENT_EVENT_SENSOR_LEFT)->incident->shape_a, 4);
    assert_int_equal(expect_event(client, ORR_CLIENT_EVENT_JOINT_BROKE)->incident->joint, 3);
    assert_int_equal(expect_event(client, ORR_CLIENT_EVENT_SNAPSHOT)->tick, 9);
    orr_client_destroy(client);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_shape_comes_with_its_arrays),
        cmocka_unit_test(a_later_keyframe_reports_only_what_differs),
        cmocka_unit_test(a_mesh_with_a_stray_index_is_not_handed_out),
        cmocka_unit_test(a_changed_joint_takes_the_place_of_the_old),
        cmocka_unit_test(a_change_to_what_was_never_added_ends_the_connection),
        cmocka_unit_test(incidents_come_in_order_before_their_snapshot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
