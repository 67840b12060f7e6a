// The key that signs and checks tokens, and how it is read from a file.
#ifndef ORRERY_TOKEN_SECRET_H
#define ORRERY_TOKEN_SECRET_H

#include "wire/error.h"

#define MAX_SECRET_BYTES 4096
/// RFC 7518 asks for a key as long as the hash. A shorter one can be guessed from any one token.
#define STRONG_SECRET_BYTES 32
#define SHORT_SECRET_WARNING                                                                       \
    "a secret of under 32 bytes can be guessed; make one with `openssl rand -hex 32`"

typedef struct token_key {
    size_t size;
    uint8_t bytes[MAX_SECRET_BYTES];
} token_key;

typedef struct token_secret {
    /// The text, less a byte order mark and any white space at its end; or all of a binary file.
    token_key key;
    /// The file byte for byte, which is the key of an issuer that does not trim what it reads.
    token_key as_saved;
} token_secret;

/// The error starts with the path, and never shows what the file holds.
bool token_secret_load(token_secret *self, const char *path, wire_error *error);

/// The same for a file's contents.
bool token_secret_parse(token_secret *self, const void *bytes, size_t size, wire_error *error);

#endif
