// `orrery token`: signs a token with the server's secret. It needs no server.
#include "token/token.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "commands.h"
#include "complain.h"
#include "flags.h"

static bool check_usage(const invocation *call)
{
    static const flag_id needed[] = {FLAG_SECRET_FILE, FLAG_USER, FLAG_ROLE};
    for (size_t i = 0; i < sizeof needed / sizeof *needed; i++)
        if (!call->flags[needed[i]].text)
            return misuse(call, "token needs --%s %s", flags[needed[i]].name,
                          flags[needed[i]].value_name);
    wire_error error;
    return token_check_user(call->flags[FLAG_USER].text, &error) ||
           misuse(call, "--user %s", error.message);
}

static token_names names_in(flag_value *given)
{
    return (token_names){given->list_count > 0, given->list_count, given->list};
}

int run_token(const invocation *call, uv_loop_t *loop)
{
    (void)loop;
    if (!check_usage(call))
        return EXIT_USAGE;
    token_secret secret;
    wire_error error;
    if (!token_secret_load(&secret, call->flags[FLAG_SECRET_FILE].text, &error))
        return fail("%s", error.message);
    if (secret.key.size < STRONG_SECRET_BYTES)
        fputs("orrery: warning: " SHORT_SECRET_WARNING "\n", stderr);

    flag_value rooms = call->flags[FLAG_ROOM];
    flag_value templates = call->flags[FLAG_TEMPLATE];
    const token_claims claims = {.user = call->flags[FLAG_USER].text,
                                 .role = token_read_role(call->flags[FLAG_ROLE].text),
                                 .rooms = names_in(&rooms),
                                 .templates = names_in(&templates),
                                 .expires_s = time(NULL) + flag_whole(call, FLAG_EXPIRES_IN)};
    char *token = token_sign(&secret, &claims, &error);
    if (!token)
        return fail("%s", error.message);
    puts(token);
    free(token);
    return EXIT_DONE;
}
