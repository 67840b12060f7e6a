// The `orrery` command.
#include <locale.h>
#include <signal.h>
#include <stdio.h>

#include "commands.h"
#include "complain.h"
#include "flags.h"

static int run(const invocation *call)
{
    if (call->flags[FLAG_HELP].given) {
        print_help(call->command);
        return EXIT_DONE;
    }
    if (call->flags[FLAG_VERSION].given) {
        printf("orrery %s\n", orr_client_version());
        return EXIT_DONE;
    }
    uv_loop_t loop;
    int status = uv_loop_init(&loop);
    if (status < 0)
        return fail("cannot start: %s", uv_strerror(status));
    int exit_code = call->command->run(call, &loop);
    uv_loop_close(&loop);
    return exit_code;
}

int main(int argc, char **argv)
{
    // Names are UTF-8 whatever the user's locale; this is only so that wcwidth knows their widths.
    setlocale(LC_CTYPE, "C.UTF-8");
    signal(SIGPIPE, SIG_IGN);
    setvbuf(stderr, NULL, _IOLBF, 0);

    invocation call;
    if (!read_command_line(argc, argv, &call))
        return EXIT_USAGE;
    int exit_code = run(&call);
    flush_output();
    return exit_code == EXIT_DONE ? output_exit_code() : exit_code;
}
