// What the command line and the environment ask of orrery-server.
#ifndef ORRERY_OPTIONS_H
#define ORRERY_OPTIONS_H

#include "cluster/url.h"
#include "net/http/http_guard.h"
#include "net/hub/server_limits.h"
#include "net/transport/address.h"

typedef enum program_mode {
    MODE_SERVE,
    MODE_SIMULATE,
    MODE_RECORDINGS,
    MODE_EXPORT,
    MODE_IMPORT,
    MODE_VERIFY,
    MODE_BACKUP,
    MODE_HELP,
    MODE_VERSION,
} program_mode;

typedef struct file_option {
    /// Null for a script.
    const char *name;
    const char *path;
} file_option;

typedef struct file_options {
    file_option *items;
    size_t count, capacity;
} file_options;

typedef struct cluster_options {
    /// Null for a node on its own.
    const redis_url *redis;
    /// Each is null if it is left to where the node listens.
    const char *node, *advertised_address, *advertised_url;
    uint32_t lease_ms;
} cluster_options;

typedef struct options {
    program_mode mode;
    uint32_t threads;
    orr_simd simd;
    /// `max_connections` is 0 if it is left to the descriptor limit.
    server_limits limits;

    // For serving.
    address address, http_address;
    /// Whether no HTTP port was asked for, so that any will do if that one is taken.
    bool http_port_is_default;
    http_guard guard;
    file_options rooms, templates, scripts;
    /// Null for no authentication.
    const char *secret_path;
    /// Null unless it is a relay. The second may be null even then.
    const char *origin, *origin_token_path;
    cluster_options cluster;

    /// Whether to record every room.
    bool record;
    uint64_t keep_recordings_ms, keep_recordings_bytes;

    /// Null for no storage.
    const char *data_path;
    /// The ID, and the FILE or TO, of a command on storage. `verify` has one and the other is null.
    const char *recording, *file_path;

    // For simulating.
    const char *scene_path;
    uint64_t ticks, every;
    bool events;

    /// Holds the lists and their text.
    wire_arena arena;
} options;

/// `environment` is a list of "NAME=value" that ends in null. Returns false for wrong usage.
/// Release the options either way.
bool options_parse(options *self, int argc, char *const *argv, char *const *environment,
                   wire_error *error);

void options_release(options *self);

#endif
