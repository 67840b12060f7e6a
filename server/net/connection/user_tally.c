// Keeps a count for each connected user, in the C library's balanced tree.
#include "net/connection/user_tally.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

struct user_count {
    uint64_t connections;
    char name[];
};

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const user_count *)a)->name, ((const user_count *)b)->name);
}

static user_count *find_or_add(user_tally *self, const char *user)
{
    const size_t name_size = strlen(user) + 1;
    user_count *fresh = calloc(1, sizeof *fresh + name_size);
    if (!fresh)
        return NULL;
    memcpy(fresh->name, user, name_size);
    user_count *const *node = tsearch(fresh, &self->tree, compare_names);
    user_count *found = node ? *node : NULL;
    if (found != fresh)
        free(fresh);
    return found;
}

user_count *user_tally_add(user_tally *self, const char *user, uint64_t most, wire_error *error)
{
    user_count *counted = find_or_add(self, user);
    if (!counted) {
        wire_fail(error, WIRE_CODE(LIMIT), "the server is out of memory");
        return NULL;
    }
    if (counted->connections >= most) {
        wire_fail(error, WIRE_CODE(LIMIT),
                  "the user %s is at the limit of %" PRIu64 " connections (--max-user-connections)",
                  wire_quote(user).text, most);
        return NULL;
    }
    counted->connections++;
    return counted;
}

void user_tally_remove(user_tally *self, user_count *counted)
{
    if (!counted || --counted->connections > 0)
        return;
    tdelete(counted, &self->tree, compare_names);
    free(counted);
}
