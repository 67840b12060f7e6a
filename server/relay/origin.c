// Opens connections to the origin, with the relay's own token.
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "relay/relay_private.h"
#include "wire/decode.h"

/// A token is checked only at a hello and a join. This allows for clocks that are far apart.
#define TOKEN_LIFE_S 3600
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define WHITE_SPACE " \t\r\n"

const wire_error origin_is_silent = {.code = WIRE_CODE(UNAVAILABLE),
                                     .message = "the relay's origin does not answer"};

// Tokens

static bool refuse_file(const relay *self, const char *cause, wire_error *error)
{
    return wire_fail(error, WIRE_CODE(INVALID), "--origin-token-file: %s: %s",
                     self->settings.token_path, cause);
}

bool origin_read_token(relay *self, wire_error *error)
{
    if (!self->settings.token_path)
        return true;
    FILE *file = fopen(self->settings.token_path, "rb");
    if (!file)
        return refuse_file(self, strerror(errno), error);
    char text[MAX_TOKEN_BYTES + 1];
    const size_t size = fread(text, 1, MAX_TOKEN_BYTES, file);
    const int failure = ferror(file) ? errno : 0;
    fclose(file);
    if (failure)
        return refuse_file(self, strerror(failure), error);
    text[size] = '\0';
    const size_t mark_size = strlen(BYTE_ORDER_MARK);
    const char *start = text + (strncmp(text, BYTE_ORDER_MARK, mark_size) == 0 ? mark_size : 0);
    start += strspn(start, WHITE_SPACE);
    const size_t length =
        strspn(start, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_.=");
    const char *end = start + length + strspn(start + length, WHITE_SPACE);
    if (length == 0 || end != text + size || size == MAX_TOKEN_BYTES)
        return refuse_file(self, "must hold one token, as `orrery token` prints it", error);
    char *token = strndup(start, length);
    if (!token)
        return fail_for_memory(error);
    free(self->filed_token);
    self->filed_token = token;
    return true;
}

/// Sets `*token` to null if the relay has none to give. Each is for a user of its own, since an
/// origin limits the connections of one.
static bool make_token(relay *self, char **token, wire_error *error)
{
    const authority *issuer = &self->hub->limits.authority;
    *token = NULL;
    if (self->filed_token)
        return (*token = strdup(self->filed_token)) || fail_for_memory(error);
    if (!issuer->secret)
        return true;
    char user[MAX_USER_BYTES];
    snprintf(user, sizeof user, "relay-%08" PRIx32 "-%" PRIu64, self->random_name,
             ++self->links_made);
    const token_claims claims = {.user = user,
                                 .role = ROLE_SPECTATOR,
                                 .expires_s = issuer->now_s(issuer->user) + TOKEN_LIFE_S};
    *token = token_sign(issuer->secret, &claims, error);
    return *token != NULL;
}

// If it fails, the origin refuses the old token, and so has it tried again.
void origin_renew_token(relay *self, orr_client *link)
{
    char *token = NULL;
    wire_error unused;
    if (make_token(self, &token, &unused))
        orr_client_set_token(link, token);
    free(token);
}

// Connections

orr_client *origin_connect(relay *self, uint64_t reconnect_for_ns, orr_client_event_fn *on_event,
                           client_raw_fn *on_message, void *user, wire_error *error)
{
    char *token = NULL;
    if (!make_token(self, &token, error))
        return NULL;
    orr_client_def def = orr_default_client();
    def.token = token;
    def.interpolation_delay_us = 0;
    def.memory_limit_bytes = self->hub->limits.world.max_memory_bytes;
    def.reconnect_for_us = reconnect_for_ns / NS_PER_US;
    orr_client *link =
        orr_client_uv_connect(self->sweep.loop, self->settings.origin, &def, on_event, user);
    free(token);
    if (link)
        client_hand_on(link, on_message, user);
    else
        fail_for_memory(error);
    return link;
}

wire_error origin_explain(const relay *self, const orr_client_event *event)
{
    wire_error told;
    switch (event->status) {
    case ORR_CLIENT_NO_SUCH_ROOM:
    case ORR_CLIENT_ROOM_CLOSED:
    case ORR_CLIENT_ROOM_FAILED:
        wire_fail(&told, (Orrery__V1__ErrorCode)event->status, "%s", event->message);
        return told;
    case ORR_CLIENT_UNAUTHENTICATED:
    case ORR_CLIENT_FORBIDDEN:
        wire_fail(&told, WIRE_CODE(FORBIDDEN), "the origin refuses the relay's own token: %s",
                  event->message);
        break;
    default:
        wire_fail(&told, WIRE_CODE(UNAVAILABLE), "the relay cannot reach its origin");
    }
    log_line(self->hub->host.log, LOG_WARNING, "origin %s: %s",
             wire_quote(self->settings.origin).text, wire_quote(event->message).text);
    return told;
}

ProtobufCMessage *origin_keep(const ProtobufCMessage *message, wire_arena *arena)
{
    const size_t size = protobuf_c_message_get_packed_size(message);
    uint8_t *packed = wire_arena_allocate(arena, size, 1);
    if (!packed)
        return NULL;
    protobuf_c_message_pack(message, packed);
    ProtobufCMessage *copy = NULL;
    wire_error unused;
    wire_decode(message->descriptor, (wire_bytes){packed, size}, WIRE_LENIENT, arena, &copy,
                &unused);
    return copy;
}
