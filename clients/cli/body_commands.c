// The commands that change what is in a room.
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "commands.h"
#include "complain.h"
#include "errand.h"
#include "flags.h"

// The operands are ROOM BODY [X Y [Z]].
enum {
    BODY_OPERAND = 1,
    VECTOR_OPERAND = 2
};

static int run_on_body(const invocation *call, uv_loop_t *loop,
                       uint64_t (*request)(const errand *job, orr_client *client))
{
    double vector[3];
    const int count = call->operand_count - VECTOR_OPERAND;
    if (!read_vector_operands(call, VECTOR_OPERAND, count, vector))
        return EXIT_USAGE;
    errand job = {call, IN_ROOM, request, .is_flat = count == 2,
                  .vector = count > 0 ? vector : NULL};
    job.body_text = call->operands[BODY_OPERAND];
    job.body = body_operand(job.body_text);
    return run_errand(&job, loop);
}

static uint64_t request_spawn(const errand *job, orr_client *client)
{
    return orr_client_spawn(client, job->call->operands[BODY_OPERAND]);
}

static void print_id(const errand *job, const orr_client_event *reply)
{
    (void)job;
    if (reply->id)
        printf("%" PRIu32 "\n", reply->id);
}

int run_spawn(const invocation *call, uv_loop_t *loop)
{
    errand job = {call, IN_ROOM, request_spawn, .print = print_id};
    return run_errand(&job, loop);
}

static uint64_t request_command(const errand *job, orr_client *client)
{
    return orr_client_command(client, job->call->operands[1]);
}

int run_command(const invocation *call, uv_loop_t *loop)
{
    errand job = {call, IN_ROOM, request_command, .print = print_id};
    return run_errand(&job, loop);
}

static uint64_t request_remove(const errand *job, orr_client *client)
{
    return orr_client_remove(client, job->body);
}

int run_remove(const invocation *call, uv_loop_t *loop)
{
    return run_on_body(call, loop, request_remove);
}

static uint64_t request_impulse(const errand *job, orr_client *client)
{
    return orr_client_impulse(client, job->body, job->vector, flag_vector(job->call, FLAG_POINT),
                              flag_vector(job->call, FLAG_ANGULAR));
}

int run_impulse(const invocation *call, uv_loop_t *loop)
{
    return run_on_body(call, loop, request_impulse);
}

static uint64_t request_force(const errand *job, orr_client *client)
{
    return orr_client_set_force(client, job->body, job->vector,
                                flag_vector(job->call, FLAG_TORQUE));
}

int run_force(const invocation *call, uv_loop_t *loop)
{
    if (call->operand_count > VECTOR_OPERAND || call->flags[FLAG_TORQUE].given)
        return run_on_body(call, loop, request_force);
    misuse(call, "force needs X Y Z, --torque X Y Z, or both");
    return EXIT_USAGE;
}

static uint64_t request_set(const errand *job, orr_client *client)
{
    const invocation *call = job->call;
    const double half_angle = flag_number(call, FLAG_ANGLE) / 2;
    const double about_z[4] = {0, 0, sin(half_angle), cos(half_angle)};
    const double *rotation =
        call->flags[FLAG_ANGLE].given ? about_z : flag_vector(call, FLAG_ROTATION);
    return orr_client_set_state(client, job->body, flag_vector(call, FLAG_POSITION), rotation,
                                flag_vector(call, FLAG_VELOCITY),
                                flag_vector(call, FLAG_ANGULAR_VELOCITY));
}

int run_set(const invocation *call, uv_loop_t *loop)
{
    if (call->flags[FLAG_ANGLE].given && call->flags[FLAG_ROTATION].given) {
        misuse(call, "--angle stands for --rotation; keep one of the two");
        return EXIT_USAGE;
    }
    for (flag_id id = 0; id < FLAG_IDS; id++)
        if (call->flags[id].given && call->command->flags & FLAG_BIT(id))
            return run_on_body(call, loop, request_set);
    misuse(call, "set needs --position, --rotation, --angle, --velocity or --angular-velocity");
    return EXIT_USAGE;
}

static uint64_t request_steer(const errand *job, orr_client *client)
{
    return orr_client_steer(client, job->body, job->vector, job->call->flags[FLAG_JUMP].given);
}

int run_steer(const invocation *call, uv_loop_t *loop)
{
    if (call->operand_count > VECTOR_OPERAND || call->flags[FLAG_JUMP].given)
        return run_on_body(call, loop, request_steer);
    misuse(call, "steer needs X Y Z, --jump, or both");
    return EXIT_USAGE;
}

static uint64_t request_motor(const errand *job, orr_client *client)
{
    const flag_value *max_force = &job->call->flags[FLAG_MAX_FORCE];
    return orr_client_set_motor(client, job->body, job->vector[0],
                                max_force->given ? max_force->numbers[0] : -1);
}

int run_motor(const invocation *call, uv_loop_t *loop)
{
    return run_on_body(call, loop, request_motor);
}
