// The mirror's own copies of bodies, joints and forces, made from the server's descriptions.
#include "records.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "shape_copy.h"

static size_t name_bytes(const char *name)
{
    return name ? strlen(name) + 1 : 0;
}

static const char *copy_name(char **space, const char *name)
{
    if (!name)
        return NULL;
    size_t size = name_bytes(name);
    const char *copy = memcpy(*space, name, size);
    *space += size;
    return copy;
}

bool body_record_set_shape(body_record *record, size_t index, const Orrery__V1__Shape *from,
                           bool *changed)
{
    orr_client_shape *kept = &record->shapes[index];
    orr_client_shape shape = {.id = kept->id, .name = kept->name};
    if (!shape_copy(&shape, from))
        return false;
    *changed = !shapes_look_alike(&shape, kept);
    if (!*changed) {
        shape_release(&shape);
        return true;
    }
    record->size_bytes += shape_array_bytes(&shape) - shape_array_bytes(kept);
    shape_release(kept);
    *kept = shape;
    return true;
}

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool body_record_set_labels(body_record *record, const Orrery__V1__Body *from, bool *changed)
{
    record->steering = steering_settings_of(from);
    orr_client_body *body = &record->body;
    *changed = !same_text(body->colour, from->colour) || !same_text(body->tag, from->tag) ||
               !same_text(body->owner, from->owner) || body->shared != from->shared;
    if (!*changed)
        return true;
    const size_t size = name_bytes(from->colour) + name_bytes(from->tag) + name_bytes(from->owner);
    char *labels = malloc(size + 1);
    if (!labels)
        return false;
    record->size_bytes +=
        size - name_bytes(body->colour) - name_bytes(body->tag) - name_bytes(body->owner);
    free(record->labels);
    record->labels = labels;
    body->colour = copy_name(&labels, from->colour);
    body->tag = copy_name(&labels, from->tag);
    body->owner = copy_name(&labels, from->owner);
    body->shared = from->shared;
    return true;
}

void body_record_destroy(body_record *record)
{
    if (!record)
        return;
    for (size_t i = 0; i < record->body.shape_count; i++)
        shape_release(&record->shapes[i]);
    free(record->labels);
    free(record);
}

body_record *body_record_create(const Orrery__V1__AddedBody *added)
{
    static const Orrery__V1__Body undescribed = ORRERY__V1__BODY__INIT;
    const Orrery__V1__Body *from = added->body ? added->body : &undescribed;

    size_t size = sizeof(body_record) + name_bytes(from->name);
    for (size_t i = 0; i < from->n_shapes; i++)
        size += sizeof(orr_client_shape) + name_bytes(from->shapes[i]->name);
    body_record *record = calloc(1, size);
    if (!record)
        return NULL;

    char *names = (char *)&record->shapes[from->n_shapes];
    record->size_bytes = size;
    record->body = (orr_client_body){.id = added->id,
                                     .motion = (orr_client_motion)from->motion,
                                     .name = copy_name(&names, from->name),
                                     .shape_count = from->n_shapes,
                                     .pose.rotation = {0, 0, 0, 1},
                                     .is_character = from->character != NULL};
    bool changed, copied = body_record_set_labels(record, from, &changed);
    for (size_t i = 0; copied && i < from->n_shapes; i++) {
        orr_client_shape *shape = &record->shapes[i];
        shape->id = added->first_shape_id + (uint32_t)i;
        shape->name = copy_name(&names, from->shapes[i]->name);
        copied = body_record_set_shape(record, i, from->shapes[i], &changed);
    }
    if (copied)
        return record;
    body_record_destroy(record);
    return NULL;
}

static uint32_t referenced_id(const Orrery__V1__Ref *ref)
{
    return ref && ref->key_case == ORRERY__V1__REF__KEY_ID ? ref->id : 0;
}

static void copy_freedom(orr_client_joint *joint, const Orrery__V1__Limit *limit,
                         const Orrery__V1__Motor *motor)
{
    if (limit && limit->has_min)
        joint->min = limit->min;
    if (limit && limit->has_max)
        joint->max = limit->max;
    if (motor) {
        joint->motor_speed = motor->speed;
        joint->motor_max_force = motor->has_max_force ? motor->max_force : (double)INFINITY;
    }
}

static orr_client_joint_kind copy_joint_kind(orr_client_joint *joint, const Orrery__V1__Joint *from)
{
    switch (from->kind_case) {
    case ORRERY__V1__JOINT__KIND_BALL:
        copy_freedom(joint, from->ball->twist, NULL);
        return ORR_CLIENT_JOINT_BALL;
    case ORRERY__V1__JOINT__KIND_ROD:
        joint->length = from->rod->length;
        return ORR_CLIENT_JOINT_ROD;
    case ORRERY__V1__JOINT__KIND_CABLE:
        joint->length = from->cable->length;
        return ORR_CLIENT_JOINT_CABLE;
    case ORRERY__V1__JOINT__KIND_HINGE:
        copy_freedom(joint, from->hinge->limit, from->hinge->motor);
        return ORR_CLIENT_JOINT_HINGE;
    case ORRERY__V1__JOINT__KIND_SLIDER:
        copy_freedom(joint, from->slider->limit, from->slider->motor);
        return ORR_CLIENT_JOINT_SLIDER;
    case ORRERY__V1__JOINT__KIND_FIXED:
        return ORR_CLIENT_JOINT_FIXED;
    case ORRERY__V1__JOINT__KIND_SIX_DOF:
        return ORR_CLIENT_JOINT_SIX_DOF;
    default:
        return ORR_CLIENT_JOINT_UNKNOWN;
    }
}

tie_record *joint_record_create(const Orrery__V1__AddedJoint *added)
{
    static const Orrery__V1__Joint undescribed = ORRERY__V1__JOINT__INIT;
    const Orrery__V1__Joint *from = added->joint ? added->joint : &undescribed;

    size_t size = sizeof(tie_record) + name_bytes(from->name);
    tie_record *record = malloc(size);
    if (!record)
        return NULL;

    char *names = (char *)record->region;
    orr_client_joint *joint = &record->joint;
    record->size_bytes = size;
    *joint = (orr_client_joint){
        .id = added->id,
        .name = copy_name(&names, from->name),
        .body_a = referenced_id(from->a),
        .body_b = referenced_id(from->b),
        .rotation_a = {0, 0, 0, 1},
        .rotation_b = {0, 0, 0, 1},
        .min = -(double)INFINITY,
        .max = (double)INFINITY,
    };
    copy_numbers(joint->anchor_a, 3, added->local_anchor_a, added->n_local_anchor_a);
    copy_numbers(joint->anchor_b, 3, added->local_anchor_b, added->n_local_anchor_b);
    copy_numbers(joint->rotation_a, 4, added->local_rotation_a, added->n_local_rotation_a);
    copy_numbers(joint->rotation_b, 4, added->local_rotation_b, added->n_local_rotation_b);
    joint->kind = copy_joint_kind(joint, from);
    return record;
}

static void copy_spring(orr_client_force *force, const Orrery__V1__Spring *from)
{
    force->body_a = referenced_id(from->a);
    force->body_b = referenced_id(from->b);
    force->rest_length = from->rest_length;
    copy_numbers(force->anchor_a, 3, from->offset_a, from->n_offset_a);
    copy_numbers(force->anchor_b, 3, from->offset_b, from->n_offset_b);
    copy_numbers(force->anchor_b, 3, from->anchor, from->n_anchor);
}

static orr_client_force_kind copy_force_kind(orr_client_force *force, const Orrery__V1__Force *from)
{
    switch (from->kind_case) {
    case ORRERY__V1__FORCE__KIND_GRAVITY:
        copy_numbers(force->acceleration, 3, from->gravity->acceleration,
                     from->gravity->n_acceleration);
        return ORR_CLIENT_FORCE_GRAVITY;
    case ORRERY__V1__FORCE__KIND_DRAG:
        return ORR_CLIENT_FORCE_DRAG;
    case ORRERY__V1__FORCE__KIND_WIND:
        copy_numbers(force->velocity, 3, from->wind->velocity, from->wind->n_velocity);
        return ORR_CLIENT_FORCE_WIND;
    case ORRERY__V1__FORCE__KIND_SPRING:
        copy_spring(force, from->spring);
        return ORR_CLIENT_FORCE_SPRING;
    case ORRERY__V1__FORCE__KIND_BUNGEE:
        copy_spring(force, from->bungee);
        return ORR_CLIENT_FORCE_BUNGEE;
    case ORRERY__V1__FORCE__KIND_BUOYANCY:
        force->level = from->buoyancy->level;
        copy_numbers(force->velocity, 3, from->buoyancy->velocity, from->buoyancy->n_velocity);
        return ORR_CLIENT_FORCE_BUOYANCY;
    default:
        return ORR_CLIENT_FORCE_UNKNOWN;
    }
}

static void copy_region(orr_client_shape *region, const Orrery__V1__Region *from)
{
    Orrery__V1__Shape shape = ORRERY__V1__SHAPE__INIT;
    shape.position = from->position;
    shape.n_position = from->n_position;
    shape.rotation = from->rotation;
    shape.n_rotation = from->n_rotation;
    if (from->geometry_case == ORRERY__V1__REGION__GEOMETRY_SPHERE) {
        shape.geometry_case = ORRERY__V1__SHAPE__GEOMETRY_SPHERE;
        shape.sphere = from->sphere;
    } else if (from->geometry_case == ORRERY__V1__REGION__GEOMETRY_BOX) {
        shape.geometry_case = ORRERY__V1__SHAPE__GEOMETRY_BOX;
        shape.box = from->box;
    } else if (from->geometry_case == ORRERY__V1__REGION__GEOMETRY_CIRCLE) {
        shape.geometry_case = ORRERY__V1__SHAPE__GEOMETRY_CIRCLE;
        shape.circle = from->circle;
    }
    shape_copy(region, &shape); // These kinds allocate nothing.
}

tie_record *force_record_create(const Orrery__V1__AddedForce *added)
{
    static const Orrery__V1__Force undescribed = ORRERY__V1__FORCE__INIT;
    const Orrery__V1__Force *from = added->force ? added->force : &undescribed;

    size_t regions = from->region != NULL;
    size_t size = sizeof(tie_record) + regions * sizeof(orr_client_shape) + name_bytes(from->name);
    tie_record *record = calloc(1, size);
    if (!record)
        return NULL;

    char *names = (char *)&record->region[regions];
    record->size_bytes = size;
    record->force = (orr_client_force){.id = added->id,
                                       .name = copy_name(&names, from->name),
                                       .body_a = referenced_id(from->body)};
    record->force.kind = copy_force_kind(&record->force, from);
    if (from->region) {
        copy_region(record->region, from->region);
        record->force.region = record->region;
    }
    return record;
}
