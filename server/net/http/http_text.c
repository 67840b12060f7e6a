// Reads lists in headers, and escapes in paths.
#include "net/http/http_text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SPACES " \t"

static bool has_no_weight(const char *parameters)
{
    parameters += strspn(parameters, SPACES ";");
    if (strncasecmp(parameters, "q=0", strlen("q=0")) != 0)
        return false;
    parameters += strlen("q=0");
    return !isdigit((unsigned char)parameters[strspn(parameters, ".0")]);
}

bool http_list_has(const char *list, const char *item)
{
    for (; list && *list; list += strcspn(list, ",")) {
        list += strspn(list, SPACES ",");
        const size_t length = strcspn(list, SPACES ",;");
        if (length == strlen(item) && strncasecmp(list, item, length) == 0)
            return !has_no_weight(list + length);
    }
    return false;
}

bool http_decode_escapes(char *text)
{
    char *out = text;
    for (; *text; text++) {
        if (*text != '%') {
            *out++ = *text;
            continue;
        }
        if (!isxdigit((unsigned char)text[1]) || !isxdigit((unsigned char)text[2]))
            return false;
        const char digits[] = {text[1], text[2], '\0'};
        const char byte = (char)strtol(digits, NULL, 16);
        if (byte == '\0')
            return false;
        *out++ = byte;
        text += 2;
    }
    *out = '\0';
    return true;
}
