// Connects and joins as the flags say.
#include "link.h"

#include <string.h>

#include "flags.h"

orr_client *link_open(const invocation *call, uv_loop_t *loop, link_patience patience,
                      orr_client_event_fn *on_event, void *user)
{
    orr_client_def def = orr_default_client();
    def.token = call->flags[FLAG_TOKEN].text;
    def.user = call->flags[FLAG_USER].text;
    def.interpolation_delay_us = 0;
    def.reconnect_for_us = patience == LINK_FOR_EVER ? UINT64_MAX : 0;
    return orr_client_uv_connect(loop, call->flags[FLAG_SERVER].text, &def, on_event, user);
}

void link_close(orr_client *client)
{
    if (client && orr_client_joined_room(client))
        orr_client_leave(client);
    orr_client_destroy(client);
}

orr_client_interest_def link_interest(const invocation *call)
{
    orr_client_interest_def interest = orr_default_client_interest();
    if (call->flags[FLAG_FOLLOW].given)
        interest.body = body_operand(call->flags[FLAG_FOLLOW].text);
    interest.point = flag_vector(call, FLAG_AT);
    interest.radius = flag_number(call, FLAG_RADIUS);
    interest.bytes_per_second = flag_whole(call, FLAG_BUDGET);
    return interest;
}

orr_client_join_def link_stream(const invocation *call, const char *room, orr_client_role role,
                                orr_client_interest_def *interest)
{
    const flag_value *given = call->flags;
    orr_client_join_def def = orr_default_client_join(room, role);
    def.snapshot_rate = flag_whole(call, FLAG_RATE);
    if (strcmp(given[FLAG_ENCODING].text, "plain") == 0)
        def.encoding = ORR_CLIENT_ENCODING_PLAIN;
    *interest = link_interest(call);
    if (given[FLAG_FOLLOW].given || given[FLAG_AT].given || given[FLAG_RADIUS].given ||
        given[FLAG_BUDGET].given)
        def.interest = interest;
    return def;
}
