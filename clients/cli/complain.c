// Tells the user what went wrong, on standard error, and picks the exit code.
#include "complain.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "safe_text.h"

// The first errno of standard output; later calls would overwrite it.
static int output_errno;

__attribute__((format(printf, 1, 0))) static void say(const char *format, va_list arguments)
{
    char line[4096];
    vsnprintf(line, sizeof line, format, arguments);
    fputs("orrery: ", stderr);
    write_safe_text(stderr, line);
    fputc('\n', stderr);
}

int fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    return EXIT_FAILED;
}

bool misuse(const invocation *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    fprintf(stderr, "Try 'orrery %s%s--help'.\n", call->command ? call->command->name : "",
            call->command ? " " : "");
    return false;
}

int fail_for_event(const invocation *call, const orr_client_event *event, const char *source)
{
    if (event->kind == ORR_CLIENT_EVENT_DISCONNECTED || event->status == ORR_CLIENT_CONNECTION_LOST)
        return fail("%s: %s", call->flags[FLAG_SERVER].text, event->message);

    // A message about a scene's contents starts with a field's path. So may one about the room's
    // name.
    size_t first_word = strcspn(event->message, " ");
    bool about_source = source && first_word > 0 && event->message[first_word - 1] == ':' &&
                        strstr(event->message, "create_room.room:") != event->message;
    fail("%s%s%s", about_source ? source : "", about_source ? ": " : "", event->message);
    if (event->status == ORR_CLIENT_NO_SUCH_ROOM)
        fputs("'orrery rooms' lists the rooms, and 'orrery create' makes one.\n", stderr);
    else if (event->status == ORR_CLIENT_NO_SUCH_BODY && !source)
        fputs("'orrery watch ROOM --count 1' lists the bodies.\n", stderr);
    else if (event->status == ORR_CLIENT_NO_SUCH_RECORDING)
        fputs("'orrery recordings' lists the recordings.\n", stderr);
    return EXIT_FAILED;
}

void print_warnings(const orr_client_event *reply, const char *source)
{
    for (size_t i = 0; i < reply->warning_count; i++)
        fail("warning: %s%s%s", source ? source : "", source ? ": " : "", reply->warnings[i]);
}

int fail_to_connect(const invocation *call, const orr_client_event *event)
{
    const char *server = call->flags[FLAG_SERVER].text;
    if (event->status == ORR_CLIENT_INVALID) {
        misuse(call, "--server %s: %s", wire_quote(server).text, event->message);
        return EXIT_USAGE;
    }
    fail("%s: %s", server, event->message);
    if (event->status == ORR_CLIENT_CONNECTION_LOST || event->status == ORR_CLIENT_PROTOCOL ||
        event->status == ORR_CLIENT_TIMED_OUT)
        fputs("Is orrery-server running there? --server HOST:PORT names another.\n", stderr);
    else if (event->status == ORR_CLIENT_UNAUTHENTICATED)
        fputs("--token T gives a token, and 'orrery token' makes one.\n", stderr);
    return EXIT_FAILED;
}

bool flush_output(void)
{
    if (output_errno == 0 && (fflush(stdout) != 0 || ferror(stdout)))
        output_errno = errno ? errno : EIO;
    return output_errno == 0;
}

int output_exit_code(void)
{
    if (output_errno == 0 || output_errno == EPIPE)
        return EXIT_DONE;
    return fail("cannot write to standard output: %s", strerror(output_errno));
}
