// Measures what a room spends on each client with an area of interest, as the room grows and the
// views stay the same size. Sockets are left out: `orrery load --radius` has them.
// Usage: orrery-bench-interest [BODIES], to run only the trials of that size.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "room/interest.h"
#include "room/shared_frame.h"
#include "room/states.h"
#include "support/random.h"

enum {
    CLIENTS = 200,
    WARMING_SNAPSHOTS = 10,
    TIMED_SNAPSHOTS = 60,
    TICKS_PER_SNAPSHOT = 2,
};

/// With these, a view holds about 64 bodies.
static const double area_per_body_m2 = 16;
static const double radius_m = 17.5;
static const double top_speed_m_s = 3;

typedef struct trial {
    uint32_t bodies;
    bool is_compact;
    uint32_t bytes_per_second;
} trial;

typedef struct client {
    interest *interest;
    state_baseline baseline;
    uint64_t revision;
} client;

typedef struct totals {
    double first_us, others_us, states, bytes;
} totals;

static void require(bool condition)
{
    if (condition)
        return;
    fputs("orrery-bench-interest: the room refused something, or memory ran out\n", stderr);
    exit(EXIT_FAILURE);
}

static double cpu_time_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

// Small balls that drift and spin over a square, and seldom meet.
static world *make_field(uint32_t bodies)
{
    Orrery__V1__Scene scene = ORRERY__V1__SCENE__INIT;
    scene.gravity = (double[]){0, 0, 0};
    scene.n_gravity = 3;
    const world_settings settings = world_default_settings();
    wire_error error;
    world *room = world_create(&scene, &settings, &error);
    require(room != NULL);

    Orrery__V1__Sphere sphere = ORRERY__V1__SPHERE__INIT;
    sphere.has_radius = true;
    sphere.radius = 0.1;
    Orrery__V1__Shape shape = ORRERY__V1__SHAPE__INIT;
    shape.geometry_case = ORRERY__V1__SHAPE__GEOMETRY_SPHERE;
    shape.sphere = &sphere;
    Orrery__V1__Body body = ORRERY__V1__BODY__INIT;
    double position[3] = {0};
    double velocity[3] = {0};
    body.shapes = (Orrery__V1__Shape *[]){&shape};
    body.n_shapes = 1;
    body.position = position;
    body.velocity = body.angular_velocity = velocity;
    body.n_position = body.n_velocity = body.n_angular_velocity = 3;
    Orrery__V1__Command command = ORRERY__V1__COMMAND__INIT;
    command.action_case = ORRERY__V1__COMMAND__ACTION_SPAWN;
    command.spawn = &body;

    uint64_t seed = 1;
    const double half_side = sqrt(bodies * area_per_body_m2) / 2;
    for (uint32_t id = 0; id < bodies;) {
        for (size_t axis = 0; axis < 3; axis += 2) {
            position[axis] = random_between(&seed, -half_side, half_side);
            velocity[axis] = random_between(&seed, -top_speed_m_s, top_speed_m_s);
        }
        require(world_apply(room, &command, &id, &error));
    }
    return room;
}

static client follow(world *room, trial what, uint32_t body)
{
    Orrery__V1__Ref followed = ORRERY__V1__REF__INIT;
    followed.key_case = ORRERY__V1__REF__KEY_ID;
    followed.id = body;
    Orrery__V1__Interest wanted = ORRERY__V1__INTEREST__INIT;
    wanted.body = &followed;
    wanted.has_radius = true;
    wanted.radius = radius_m;
    wanted.bytes_per_second = what.bytes_per_second;
    const client made = {interest_create(room, &wanted, NULL), states_start(what.is_compact, false),
                         WORLD_FROM_NOTHING};
    require(made.interest != NULL);
    return made;
}

static void serve(world *room, client *to, totals *sum)
{
    wire_arena arena = {.limit_bytes = SIZE_MAX};
    world_changes changes;
    require(interest_changes(to->interest, &(interest_request){.revision = to->revision}, &arena,
                             &changes));
    sum->states += (double)changes.body_count;
    require(states_add(&to->baseline, NULL, room, &changes, &arena));
    interest_note_sent(to->interest, &changes.snapshot);
    Orrery__V1__ServerMessage message = ORRERY__V1__SERVER_MESSAGE__INIT;
    message.event_case = ORRERY__V1__SERVER_MESSAGE__EVENT_SNAPSHOT;
    message.snapshot = &changes.snapshot;
    shared_frame *frame = shared_frame_encode(&message, NULL, 0);
    require(frame != NULL);
    sum->bytes += (double)frame->size;
    shared_frame_release(frame);
    wire_arena_release(&arena);
    to->revision = world_revision(room);
}

// The first client pays for the survey that all of them share.
static void play_round(world *room, orr_workspace *workspace, client *clients, totals *sum)
{
    wire_error error;
    for (int i = 0; i < TICKS_PER_SNAPSHOT; i++)
        require(world_step(room, workspace, NULL, NULL, &error));
    const double start_us = cpu_time_us();
    serve(room, &clients[0], sum);
    const double middle_us = cpu_time_us();
    for (size_t i = 1; i < CLIENTS; i++)
        serve(room, &clients[i], sum);
    sum->others_us += cpu_time_us() - middle_us;
    sum->first_us += middle_us - start_us;
}

static void run(trial what, orr_workspace *workspace)
{
    world *room = make_field(what.bodies);
    client clients[CLIENTS];
    for (uint32_t i = 0; i < CLIENTS; i++)
        clients[i] = follow(room, what, i + 1);
    totals sum = {0};
    for (int round = 0; round < WARMING_SNAPSHOTS + TIMED_SNAPSHOTS; round++) {
        if (round == WARMING_SNAPSHOTS)
            sum = (totals){0};
        play_round(room, workspace, clients, &sum);
    }
    const double each_us = sum.others_us / TIMED_SNAPSHOTS / (CLIENTS - 1);
    printf("%6u  %-8s  %6u  %6.1f  %6.0f  %9.2f  %9.0f\n", what.bodies,
           what.is_compact ? "compact" : "plain", what.bytes_per_second,
           sum.states / TIMED_SNAPSHOTS / CLIENTS, sum.bytes / TIMED_SNAPSHOTS / CLIENTS, each_us,
           sum.first_us / TIMED_SNAPSHOTS - each_us);
    for (size_t i = 0; i < CLIENTS; i++) {
        states_release(&clients[i].baseline);
        interest_destroy(clients[i].interest);
    }
    world_destroy(room);
}

int main(int argc, char **argv)
{
    static const trial trials[] = {{640, false, 0}, {6400, false, 0}, {640, true, 0},
                                   {6400, true, 0}, {64000, true, 0}, {6400, true, 2000}};
    const orr_workspace_def def = orr_default_workspace();
    orr_workspace *workspace = NULL;
    require(orr_workspace_create(&def, &workspace, NULL) == ORR_OK);
    printf("%d clients at 30 Hz, each following a body; a snapshot's means\n\n", CLIENTS);
    puts("bodies  encoding  budget  states   bytes  us/client  us shared");
    for (size_t i = 0; i < sizeof trials / sizeof *trials; i++)
        if (argc < 2 || strtoul(argv[1], NULL, 10) == trials[i].bodies)
            run(trials[i], workspace);
    orr_workspace_destroy(workspace);
    return EXIT_SUCCESS;
}
