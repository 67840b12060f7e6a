// Base64 with padding (RFC 4648), which is how JSON holds a `bytes` field.
#ifndef ORRERY_WIRE_BASE64_H
#define ORRERY_WIRE_BASE64_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

void wire_write_base64(FILE *out, const uint8_t *bytes, size_t size);

/// `bytes` has room for as many as `text` has characters. Returns false if it is not base64.
bool wire_read_base64(const char *text, uint8_t *bytes, size_t *size);

#endif
