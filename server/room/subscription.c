// Enters a member in the audience, and tells it what it has been granted.
#include "room/room_private.h"

/// A join's result, and all that it points to but the roster.
typedef struct join_result {
    Orrery__V1__Joined joined;
    Orrery__V1__Precision precision;
    double gravity[3];
} join_result;

static void describe_grant(const room *self, room_request *request, join_result *result)
{
    const orr_vec3 gravity = world_describe(self->world).gravity;
    *result = (join_result){.joined = ORRERY__V1__JOINED__INIT,
                            .precision = *world_precision(self->world),
                            .gravity = {gravity.x, gravity.y, gravity.z}};
    Orrery__V1__Joined *joined = &result->joined;
    joined->has_snapshot_rate = true;
    joined->snapshot_rate = audience_rate(request->member);
    joined->gravity = result->gravity;
    joined->n_gravity = 3;
    if (request->message->join->encoding == ORRERY__V1__ENCODING__ENCODING_COMPACT)
        joined->precision = &result->precision;
    if (request->member->role != ROLE_SPECTATOR)
        joined->seat = request->key.text;
    request->reply.result_case = ORRERY__V1__REPLY__RESULT_JOINED;
    request->reply.joined = joined;
}

bool subscription_start(room *self, const char *user, room_request *request)
{
    const Orrery__V1__Join *wanted = request->message->join;
    join_result *result = wire_arena_allocate(&request->answer_arena, 1, sizeof *result);
    if (!result)
        return fail_for_memory(&request->error);
    const member_settings settings = {.client = request->client,
                                      .gate = request->gate,
                                      .user = user,
                                      .role = wanted->role,
                                      .join = wanted};
    request->member =
        audience_add(delay_audience_for(self, wanted->role), &settings, &request->error);
    if (request->member)
        describe_grant(self, request, result);
    return request->member != NULL;
}
