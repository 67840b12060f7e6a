// Puts the world's answers into replies, and weighs what they cost.
#include "room/world_request.h"

#include "world/game_state.h"
#include "world/mirror.h"

/// A shape may have to be tested against thousands of triangles.
#define SHAPE_QUERY_WORK 128
/// For each command that a geometry is charged as. It ends a turn after about 1,000 points.
#define BUILDING_WORK 64

bool world_request_apply(world *simulated, const Orrery__V1__Command *command,
                         room_request *request)
{
    uint32_t id = 0;
    if (!world_apply(simulated, command, &id, &request->error))
        return false;
    request->warnings = world_take_warnings(simulated);
    if (id) {
        request->reply.result_case = ORRERY__V1__REPLY__RESULT_ID;
        request->reply.id = id;
    }
    return true;
}

static bool list_materials(const world *simulated, room_request *request)
{
    Orrery__V1__MaterialList *list = wire_arena_allocate(&request->answer_arena, 1, sizeof *list);
    request->reply.result_case = ORRERY__V1__REPLY__RESULT_MATERIAL_LIST;
    request->reply.material_list = list;
    return (list && world_list_materials(simulated, &request->answer_arena, list)) ||
           fail_for_memory(&request->error);
}

bool world_request_answer(world *simulated, room_request *request)
{
    if (request->action == ROOM_GET_GAME_STATE)
        return world_game_answer(world_game_of(simulated), request->message->get_game_state->hidden,
                                 &request->answer_arena, &request->reply, &request->error);
    if (request->action == ROOM_LIST_MATERIALS && world_is_mirror(simulated))
        return mirror_refuse("the list of materials", &request->error);
    if (request->action == ROOM_LIST_MATERIALS)
        return list_materials(simulated, request);
    return world_query(simulated, request->message, &request->answer_arena, &request->reply,
                       &request->error);
}

uint64_t world_request_work(const room_request *request)
{
    const Orrery__V1__ClientMessage *message = request->message;
    if (!message)
        return 1;
    const bool has_shape =
        message->request_case == ORRERY__V1__CLIENT_MESSAGE__REQUEST_CAST_SHAPE ||
        message->request_case == ORRERY__V1__CLIENT_MESSAGE__REQUEST_OVERLAP;
    return (has_shape ? SHAPE_QUERY_WORK : 1) + BUILDING_WORK * world_building_cost(message);
}
