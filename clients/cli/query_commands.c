// The commands that ask a room what is where: ray, cast, overlap and joint.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "complain.h"
#include "errand.h"
#include "flags.h"
#include "print.h"
#include "wire/text.h"

enum {
    SHAPE_OPERAND = 1,
    JOINT_OPERAND = 1,
    // As many as a room has, and as an overlap may report.
    MAX_LAYERS = 32,
    MAX_HITS = 1024
};

typedef uint64_t request_fn(const errand *job, orr_client *client);

static void print_hits_as_json(const errand *job, const orr_client_event *reply)
{
    (void)job;
    printf("{\"tick\":%" PRIu64 ",\"hits\":[", reply->tick);
    for (size_t i = 0; i < reply->hit_count; i++) {
        const orr_client_hit *hit = reply->hits[i];
        printf("%s{\"body\":%" PRIu32, i > 0 ? "," : "", hit->body);
        if (hit->body_name) {
            fputs(",\"body_name\":", stdout);
            wire_write_string(stdout, hit->body_name);
        }
        printf(",\"shape\":%" PRIu32, hit->shape);
        if (reply->request_kind != ORR_CLIENT_REQUEST_OVERLAP) {
            printf(",\"distance\":%s", wire_number(hit->distance).text);
            print_json_vector("point", hit->point);
            print_json_vector("normal", hit->normal);
        }
        if (hit->depth > 0)
            printf(",\"depth\":%s", wire_number(hit->depth).text);
        if (hit->triangle >= 0)
            printf(",\"triangle\":%" PRId64, hit->triangle);
        putchar('}');
    }
    puts(reply->truncated ? "],\"truncated\":true}" : "]}");
}

static void print_hits_as_text(const errand *job, const orr_client_event *reply)
{
    (void)job;
    if (reply->hit_count == 0)
        puts("no hit");
    for (size_t i = 0; i < reply->hit_count; i++) {
        const orr_client_hit *hit = reply->hits[i];
        print_body(hit->body, hit->body_name);
        printf(", shape %" PRIu32, hit->shape);
        if (reply->request_kind != ORR_CLIENT_REQUEST_OVERLAP) {
            printf(", distance %g", hit->distance);
            print_vector("point", hit->point);
            print_vector("normal", hit->normal);
        }
        if (hit->depth > 0)
            printf(", depth %g", hit->depth);
        if (hit->triangle >= 0)
            printf(", triangle %" PRId64, hit->triangle);
        putchar('\n');
    }
    if (reply->truncated)
        puts("and more");
}

// Cuts `list` at its commas. `names` has room for a null after the last.
static bool split_layers(char *list, const char *names[MAX_LAYERS + 1])
{
    for (int i = 0; list && i < MAX_LAYERS; i++) {
        names[i] = list;
        list = strchr(list, ',');
        if (list)
            *list++ = '\0';
    }
    return list == NULL;
}

// The operands from `first` on are a point and, for a cast, a direction.
static int run_query(const invocation *call, uv_loop_t *loop, int first, bool is_cast,
                     request_fn *request)
{
    const int count = (call->operand_count - first) / (is_cast ? 2 : 1);
    double origin[3], direction[3];
    if (!read_vector_operands(call, first, count, origin) ||
        (is_cast && !read_vector_operands(call, first + count, count, direction)))
        return EXIT_USAGE;
    orr_client_query_def query = orr_default_client_query(origin, is_cast ? direction : NULL);
    if (call->flags[FLAG_MAX_DISTANCE].given)
        query.max_distance = flag_number(call, FLAG_MAX_DISTANCE);
    if (call->flags[FLAG_TICK].given)
        query.tick = flag_number(call, FLAG_TICK);
    query.max_hits = MAX_HITS;
    query.sensors = call->flags[FLAG_SENSORS].given;
    errand job = {call,
                  IN_ROOM,
                  request,
                  call->flags[FLAG_JSON].given ? print_hits_as_json : print_hits_as_text,
                  .is_flat = count == 2,
                  .query = &query};
    job.body_text = call->flags[FLAG_IGNORE].text;
    if (job.body_text)
        job.body = body_operand(job.body_text);
    if (!call->flags[FLAG_LAYERS].given)
        return run_errand(&job, loop);

    char *list = strdup(call->flags[FLAG_LAYERS].text);
    const char *layers[MAX_LAYERS + 1] = {0};
    query.layers = layers;
    const int exit_code = !list ? fail("out of memory")
                          : !split_layers(list, layers)
                              ? fail("a room has at most %d layers", MAX_LAYERS)
                              : run_errand(&job, loop);
    free(list);
    return exit_code;
}

// The body to ignore may change from an id to a name between tries.
static orr_client_query_def query_of(const errand *job)
{
    orr_client_query_def query = *job->query;
    query.ignore = job->body;
    return query;
}

static uint64_t request_ray(const errand *job, orr_client *client)
{
    const orr_client_query_def query = query_of(job);
    return orr_client_cast_ray(client, &query);
}

int run_ray(const invocation *call, uv_loop_t *loop)
{
    return run_query(call, loop, 1, true, request_ray);
}

static uint64_t request_cast(const errand *job, orr_client *client)
{
    const orr_client_query_def query = query_of(job);
    return orr_client_cast_shape(client, job->call->operands[SHAPE_OPERAND], &query);
}

int run_cast(const invocation *call, uv_loop_t *loop)
{
    return run_query(call, loop, SHAPE_OPERAND + 1, true, request_cast);
}

static uint64_t request_overlap(const errand *job, orr_client *client)
{
    const orr_client_query_def query = query_of(job);
    return orr_client_overlap(client, job->call->operands[SHAPE_OPERAND], &query);
}

int run_overlap(const invocation *call, uv_loop_t *loop)
{
    return run_query(call, loop, SHAPE_OPERAND + 1, false, request_overlap);
}

static uint64_t request_joint(const errand *job, orr_client *client)
{
    return orr_client_get_joint(client, job->body);
}

static void print_joint(const errand *job, const orr_client_event *reply)
{
    const orr_client_joint_state *state = reply->joint_state;
    const bool json = job->call->flags[FLAG_JSON].given;
    if (!state)
        return;
    if (json)
        printf("{\"tick\":%" PRIu64 ",\"id\":%" PRIu32 ",\"position\":%s,\"speed\":%s", reply->tick,
               reply->id, wire_number(state->position).text, wire_number(state->speed).text);
    else
        printf("joint %" PRIu32 ", position %g, speed %g", reply->id, state->position,
               state->speed);
    void (*print)(const char *, const double[3]) = json ? print_json_vector : print_vector;
    print("offset", state->offset);
    print("angles", state->angles);
    print("force", state->force);
    print("torque", state->torque);
    puts(json ? "}" : "");
}

int run_joint(const invocation *call, uv_loop_t *loop)
{
    const char *joint = call->operands[JOINT_OPERAND];
    errand job = {
        call, IN_ROOM, request_joint, print_joint, .body = body_operand(joint), .body_text = joint};
    return run_errand(&job, loop);
}
