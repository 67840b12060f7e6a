// Connects, logs in, and runs scripts by their hashes, sending a text only if Redis lacks it.
#include "cluster/store_link.h"

#include <errno.h>
#include <inttypes.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <string.h>

/// Far above any commit, and below the age at which clients give up on a reply.
#define DEFAULT_TIMEOUT_MS 5000

extern const char lua_store_common[], lua_store_read[], lua_store_tapes[], lua_store_commit[],
    lua_store_upkeep[];

// Arguments

static void append(script_arguments *self, const void *data, size_t size)
{
    if (self->is_incomplete || size == 0)
        return;
    if (size > self->capacity - self->size) {
        const size_t capacity = 2 * self->capacity + size + 256;
        char *grown = realloc(self->data, capacity);
        if (!grown) {
            self->is_incomplete = true;
            return;
        }
        self->data = grown;
        self->capacity = capacity;
    }
    memcpy(self->data + self->size, data, size);
    self->size += size;
}

void arguments_add(script_arguments *self, piece_part bytes)
{
    char length[32];
    append(self, length, (size_t)snprintf(length, sizeof length, "$%zu\r\n", bytes.size));
    append(self, bytes.data, bytes.size);
    append(self, "\r\n", 2);
    self->count++;
}

void arguments_add_text(script_arguments *self, const char *text)
{
    arguments_add(self, (piece_part){(uint8_t *)text, strlen(text)});
}

void arguments_add_number(script_arguments *self, uint64_t number)
{
    char text[NUMBER_DIGITS + 1];
    snprintf(text, sizeof text, "%0*" PRIu64, NUMBER_DIGITS, number);
    arguments_add_text(self, text);
}

// Connecting

void link_init(store_link *self, const redis_url *url, uint32_t timeout_ms)
{
    *self = (store_link){.url = *url, .timeout_ms = timeout_ms ? timeout_ms : DEFAULT_TIMEOUT_MS};
    snprintf(self->name, sizeof self->name, "Redis at %s", url->shown);
}

void link_disconnect(store_link *self)
{
    redisFree(self->context);
    self->context = NULL;
}

static bool fail(const store_link *self, const char *cause, wire_error *error)
{
    return wire_fail(error, WIRE_CODE(STORAGE), "%s: %s", self->name, cause);
}

/// For a call to hiredis that has just failed.
static bool give_up(store_link *self, wire_error *error)
{
    if (self->context->err == REDIS_ERR_IO && (errno == EAGAIN || errno == ETIMEDOUT))
        wire_fail(error, WIRE_CODE(STORAGE), "%s: no answer for %" PRIu32 " ms", self->name,
                  self->timeout_ms);
    else
        fail(self, self->context->errstr, error);
    link_disconnect(self);
    return false;
}

static bool is_error(const redisReply *reply, const char *code)
{
    return reply && reply->type == REDIS_REPLY_ERROR &&
           strncmp(reply->str, code, strlen(code)) == 0;
}

/// Redis's own words are left out, since it may quote the command.
static bool expect_success(store_link *self, redisReply *reply, const char *cause,
                           wire_error *error)
{
    if (!reply)
        return give_up(self, error);
    const bool is_refused = is_error(reply, "");
    freeReplyObject(reply);
    if (is_refused)
        link_disconnect(self);
    return !is_refused || fail(self, cause, error);
}

static bool log_in(store_link *self, wire_error *error)
{
    const redis_url *url = &self->url;
    if (!url->user[0] && !url->password[0])
        return true;
    redisReply *reply = url->user[0]
                            ? redisCommand(self->context, "AUTH %s %s", url->user, url->password)
                            : redisCommand(self->context, "AUTH %s", url->password);
    return expect_success(self, reply, "it refuses the user or the password", error);
}

bool link_connect(store_link *self, wire_error *error)
{
    const struct timeval timeout = {self->timeout_ms / 1000, self->timeout_ms % 1000 * 1000L};
    self->context = redisConnectWithTimeout(self->url.host, self->url.port, timeout);
    if (!self->context)
        return fail(self, "out of memory", error);
    if (self->context->err || redisSetTimeout(self->context, timeout) != REDIS_OK)
        return give_up(self, error);
    return log_in(self, error) &&
           (self->url.database == 0 ||
            expect_success(self, redisCommand(self->context, "SELECT %u", self->url.database),
                           "it refuses the URL's database", error));
}

// Scripts

/// For the caller to free. Returns null if memory is out.
static char *text_of(store_script script)
{
    static const struct {
        const char *flags, *helpers, *body;
    } scripts[SCRIPT_COUNT] = {
        [SCRIPT_READ] = {"no-writes,", "", lua_store_read},
        [SCRIPT_COMMIT] = {"", lua_store_tapes, lua_store_commit},
        [SCRIPT_COMMIT_ANYWAY] = {"allow-oom,", lua_store_tapes, lua_store_commit},
        [SCRIPT_UPKEEP] = {"allow-oom,", lua_store_tapes, lua_store_upkeep},
    };
    char *text = NULL;
    return asprintf(&text, "#!lua flags=%sno-cluster\n%s%s%s", scripts[script].flags,
                    lua_store_common, scripts[script].helpers, scripts[script].body) < 0
               ? NULL
               : text;
}

static const char *hash_of(store_link *self, store_script script)
{
    char *hash = self->hashes[script];
    if (hash[0])
        return hash;
    char *text = text_of(script);
    uint8_t digest[SHA_DIGEST_LENGTH];
    if (text && SHA1((const uint8_t *)text, strlen(text), digest))
        for (size_t i = 0; i < sizeof digest; i++)
            snprintf(hash + 2 * i, 3, "%02x", digest[i]);
    free(text);
    return hash[0] ? hash : NULL;
}

/// `script` is null if memory is out.
static redisReply *exchange(store_link *self, const char *command, const char *script,
                            const script_arguments *arguments, wire_error *error)
{
    char *start = NULL;
    const int size =
        script && !arguments->is_incomplete
            ? asprintf(&start, "*%zu\r\n$%zu\r\n%s\r\n$%zu\r\n%s\r\n$1\r\n0\r\n",
                       arguments->count + 3, strlen(command), command, strlen(script), script)
            : -1;
    if (size < 0) {
        fail(self, "this server is out of memory", error);
        return NULL;
    }
    void *reply = NULL;
    const bool is_answered =
        redisAppendFormattedCommand(self->context, start, (size_t)size) == REDIS_OK &&
        redisAppendFormattedCommand(self->context, arguments->data, arguments->size) == REDIS_OK &&
        redisGetReply(self->context, &reply) == REDIS_OK;
    if (!is_answered)
        give_up(self, error);
    free(start);
    return is_answered ? reply : NULL;
}

redisReply *link_run(store_link *self, store_script script, const script_arguments *arguments,
                     wire_error *error)
{
    redisReply *reply = exchange(self, "EVALSHA", hash_of(self, script), arguments, error);
    if (is_error(reply, "NOSCRIPT")) {
        freeReplyObject(reply);
        char *text = text_of(script);
        reply = exchange(self, "EVAL", text, arguments, error);
        free(text);
    }
    if (!is_error(reply, ""))
        return reply;
    const char *words = redis_url_skip_user(&self->url, reply->str);
    // Before 7.0, a script's first line is a syntax error.
    if (is_error(reply, "ERR Error compiling"))
        fail(self, "it must be 7.0 or later", error);
    else
        wire_fail(error, WIRE_CODE(STORAGE), "%s: %s%s", self->name,
                  words == reply->str ? "" : "the user ", words);
    // The address may lead to a better Redis by now, as after a failover.
    if (!is_error(reply, "OOM"))
        link_disconnect(self);
    freeReplyObject(reply);
    return NULL;
}

// Replies

bool reply_has_texts(const redisReply *reply, size_t count)
{
    if (reply->type != REDIS_REPLY_ARRAY || reply->elements != count)
        return false;
    for (size_t i = 0; i < count; i++)
        if (reply->element[i]->type != REDIS_REPLY_STRING)
            return false;
    return true;
}

void link_read_refusal(const store_link *self, const redisReply *reply, wire_error *error)
{
    const ProtobufCEnumValue *code = NULL;
    const char *message = "an entry is not sound";
    if (reply_has_texts(reply, 2)) {
        char name[64];
        snprintf(name, sizeof name, "ERROR_CODE_%s", reply->element[0]->str);
        code =
            protobuf_c_enum_descriptor_get_value_by_name(&orrery__v1__error_code__descriptor, name);
        message = reply->element[1]->str;
    }
    if (code)
        wire_fail(error, (Orrery__V1__ErrorCode)code->value, "%s", message);
    else
        wire_fail(error, WIRE_CODE(STORAGE), "the store in %s is damaged: %s", self->name, message);
}
