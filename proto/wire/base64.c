// Turns each three bytes into four digits, and back.
#include "wire/base64.h"

#include <string.h>

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void wire_write_base64(FILE *out, const uint8_t *bytes, size_t size)
{
    for (size_t start = 0; start < size; start += 3) {
        uint32_t group = 0;
        for (size_t i = start; i < start + 3; i++)
            group = group << 8 | (i < size ? bytes[i] : 0);
        for (size_t i = 0; i < 4; i++)
            fputc(start + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=', out);
    }
}

bool wire_read_base64(const char *text, uint8_t *bytes, size_t *size)
{
    const size_t count = strspn(text, digits);
    const size_t padding = strspn(text + count, "=");
    if (text[count + padding] != '\0' || padding > 2 || (count + padding) % 4 != 0)
        return false;
    *size = 0;
    uint32_t pending = 0;
    for (size_t i = 0; i < count; i++) {
        pending = pending << 6 | (uint32_t)(strchr(digits, text[i]) - digits);
        if (i % 4 > 0)
            bytes[(*size)++] = (uint8_t)(pending >> (6 - 2 * (i % 4)));
    }
    return true;
}
