// Kinematic bodies on their way to a target.
#include "core/checks.h"
#include "core/sleep.h"
#include "math/trig.h"

// Time is counted down step by step, so a move of a whole number of steps may be over by rounding.
static const double last_step_share = 1 + 1e-6;
static const double longest_move_s = 1e6;

// Null unless the body has one.
static body_move *move_of(orr_system *system, uint32_t body)
{
    const uint32_t place = system->bodies.items[body].options;
    body_move *move = place ? &system->options.items[place - 1].move : NULL;
    return move && move->state != NO_MOVE ? move : NULL;
}

bool call_off_move(orr_system *system, uint32_t body)
{
    body_move *move = move_of(system, body);
    if (move) {
        *move = (body_move){0};
        system->move_count--;
    }
    return move != NULL;
}

orr_status orr_body_move_to(orr_system *system, orr_body_id body, const orr_vec3 *position,
                            const orr_quat *rotation, double duration_s)
{
    checker check = check_between_steps(system);
    const uint32_t slot = check_body(&check, system, "body", body);
    if (slot && system->bodies.items[slot].motion != ORR_MOTION_KINEMATIC) {
        refuse(&check, ORR_INVALID, "body", "is %s; only a kinematic body moves to a target",
               body_is_dynamic(system, slot) ? "dynamic" : "static");
    }
    if (check.status != ORR_OK) {
        return check.status;
    }
    orr_body_state now;
    system->ops->get_state(system, slot, &now);
    body_move move = {MOVE_UNDER_WAY, position ? *position : now.position,
                      rotation ? *rotation : now.rotation, duration_s};
    check_within_bounds(&check, system, "position", move.position);
    check_rotation(&check, "rotation", &move.rotation);
    check_rotation_in_plane(&check, system, "rotation", move.rotation);
    check_range(&check, "duration", duration_s, 0, longest_move_s);
    if (check.status != ORR_OK) {
        return check.status;
    }
    body_options *options = own_options(system, slot);
    if (!options) {
        return refuse_for_memory(&check);
    }
    system->move_count += options->move.state == NO_MOVE;
    options->move = move;
    disturb_with_neighbours(system, slot);
    set_awake(system, slot, true);
    return ORR_OK;
}

// The shortest turn that takes `from` to `to`, as its axis times its angle.
static orr_vec3 turn_between(orr_quat from, orr_quat to)
{
    const orr_quat change = dquat_mul(to, dquat_inverse(from));
    const orr_vec3 axis = {change.x, change.y, change.z};
    const double sine = d3_length(axis);
    const double half_angle = angle_of((orr_vec2){fabs(change.w), sine});
    return sine > 0 ? d3_scale(axis, (change.w < 0 ? -2 : 2) * half_angle / sine) : D3_ZERO;
}

// It aims afresh in each step, so rounding does not add up. A move that would break a speed limit
// takes longer.
static void aim(orr_system *system, uint32_t body, body_move *move)
{
    orr_body_state now;
    system->ops->get_state(system, body, &now);
    const orr_vec3 way = d3_sub(move->position, now.position);
    const orr_vec3 turn = turn_between(now.rotation, move->rotation);
    const double least_s = max_double(d3_length(way) / system->settings.max_speed,
                                      d3_length(turn) / MAX_ANGULAR_SPEED);
    move->left_s = max_double(max_double(move->left_s, least_s), system->dt_s);
    system->ops->set_velocity(system, body, d3_scale(way, 1 / move->left_s),
                              d3_scale(turn, 1 / move->left_s));
}

static void stop(orr_system *system, uint32_t body)
{
    call_off_move(system, body);
    disturb_with_neighbours(system, body);
    system->ops->set_velocity(system, body, D3_ZERO, D3_ZERO);
    set_awake(system, body, false);
    system->body_events.items[system->body_events.count++] = (orr_body_event){
        ORR_BODY_FELL_ASLEEP, body_handle(system, body), system->bodies.items[body].user_data};
}

bool start_moves(orr_system *system)
{
    if (system->move_count == 0) {
        return true;
    }
    if (!array_reserve(&system->memory, &system->body_events, system->move_count)) {
        return false;
    }
    const index_array *awake = awake_list(system);
    for (uint32_t i = 0; i < awake->count; i++) {
        body_move *move = move_of(system, awake->items[i]);
        if (move && move->state == MOVE_ARRIVED) {
            stop(system, awake->items[i]);
        } else if (move) {
            aim(system, awake->items[i], move);
        }
    }
    return true;
}

void finish_moves(orr_system *system)
{
    for (uint32_t i = 0; system->move_count && i < system->options.count; i++) {
        body_move *move = &system->options.items[i].move;
        if (move->state != MOVE_UNDER_WAY) {
            continue;
        }
        if (move->left_s <= system->dt_s * last_step_share) {
            system->ops->round_off_pose(system, system->options.items[i].body, move->position,
                                        move->rotation);
            move->state = MOVE_ARRIVED;
        }
        move->left_s -= system->dt_s;
    }
}
