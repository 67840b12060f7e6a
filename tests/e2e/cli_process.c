// Runs the real `orrery` against a real server.
#include "cli_process.h"

#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_ARGUMENTS 32

server_process server;
static char scratch_folder[256], lab_argument[512];
static json_t *last_json;

static const char lab_scene[] =
    "{\"bodies\": [{\"name\": \"ground\", \"motion\": \"static\", \"shapes\": [{\"plane\": {}}]},"
    "{\"name\": \"crate\", \"position\": [0, 0.5, 0], \"mass\": 20,"
    " \"shapes\": [{\"box\": {\"half_extents\": [0.5, 0.5, 0.5]}}]},"
    "{\"name\": \"ball\", \"position\": [5, 0.5, 0], \"mass\": 2,"
    " \"shapes\": [{\"sphere\": {\"radius\": 0.5}}]}]}";

const char *scratch_file(const char *name, const void *bytes, size_t size)
{
    static char path[384];
    snprintf(path, sizeof path, "%s/%s", scratch_folder, name);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return path;
}

int start_lab(void **state)
{
    (void)state;
    const char *temporary = getenv("TMPDIR");
    snprintf(scratch_folder, sizeof scratch_folder, "%s/orrery-cli-XXXXXX",
             temporary ? temporary : "/tmp");
    assert_non_null(mkdtemp(scratch_folder));
    snprintf(lab_argument, sizeof lab_argument, "lab=%s",
             scratch_file("lab.json", lab_scene, strlen(lab_scene)));
    server_process_start(&server, ARGUMENTS("--room", lab_argument));
    return setenv("ORRERY_SERVER", server.address, 1);
}

void restart_lab(void)
{
    char port[8];
    snprintf(port, sizeof port, "%d", server.port);
    server_process_stop(&server);
    server_process_start(&server, ARGUMENTS("--room", lab_argument, "--port", port));
}

void restart_lab_with_storage(void)
{
    char data[384];
    snprintf(data, sizeof data, "%s/data", scratch_folder);
    server_process_stop(&server);
    server_process_start(&server, ARGUMENTS("--room", lab_argument, "--data", data));
    assert_int_equal(setenv("ORRERY_SERVER", server.address, 1), 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int stop_lab(void **state)
{
    (void)state;
    json_decref(last_json);
    last_json = NULL;
    if (server.pid)
        server_process_stop(&server);
    return nftw(scratch_folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

void start_with_output(cli_process *self, const char *program, const char *const *arguments,
                       int output, int reader)
{
    const char *argv[MAX_ARGUMENTS] = {program};
    for (int i = 0; arguments[i]; i++) {
        assert_true(i + 2 < MAX_ARGUMENTS);
        argv[i + 1] = arguments[i];
    }
    *self = (cli_process){.out = fdopen(reader, "r"), .err_file = tmpfile()};
    assert_non_null(self->err_file);
    int errors = fileno(self->err_file);
    self->pid = fork();
    assert_true(self->pid >= 0);
    if (self->pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(output, STDOUT_FILENO);
        dup2(errors, STDERR_FILENO);
        close_range(STDERR_FILENO + 1, ~0U, 0);
        execv(program, (char *const *)argv);
        _exit(127);
    }
    close(output);
}

void cli_start(cli_process *self, const char *const *arguments)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    start_with_output(self, ORRERY_CLI_PATH, arguments, ends[1], ends[0]);
}

void cli_wait(cli_process *self, int exit_code)
{
    if (self->out) {
        self->output[fread(self->output, 1, sizeof self->output - 1, self->out)] = '\0';
        while (fgetc(self->out) != EOF)
            continue;
        fclose(self->out);
    }
    int status;
    assert_int_equal(waitpid(self->pid, &status, 0), self->pid);
    rewind(self->err_file);
    self->errors[fread(self->errors, 1, sizeof self->errors - 1, self->err_file)] = '\0';
    fclose(self->err_file);
    // A sanitizer's exit code is 1 as well.
    if (!WIFEXITED(status) || WEXITSTATUS(status) != exit_code ||
        strstr(self->errors, "Sanitizer") || strstr(self->errors, "runtime error"))
        fail_msg("expected exit code %d, got status %#x:\n%s", exit_code, status, self->errors);
}

const cli_process *cli_run(int exit_code, const char *const *arguments)
{
    static cli_process process;
    cli_start(&process, arguments);
    cli_wait(&process, exit_code);
    return &process;
}

const json_t *parse_json(const char *text)
{
    json_decref(last_json);
    last_json = json_loads(text, 0, NULL);
    if (!last_json)
        fail_msg("not JSON: %s", text);
    return last_json;
}

const json_t *read_json_line(cli_process *self)
{
    assert_non_null(fgets(self->output, sizeof self->output, self->out));
    return parse_json(self->output);
}

double number_at(const json_t *json, const char *path)
{
    for (const char *rest = path; *rest; rest += *rest == '.') {
        size_t length = strcspn(rest, ".");
        json = json_is_array(json) ? json_array_get(json, strtoul(rest, NULL, 10))
                                   : json_object_getn(json, rest, length);
        rest += length;
    }
    if (!json_is_number(json))
        fail_msg("no number at %s", path);
    return json_number_value(json);
}

const json_t *body_named(const json_t *line, const char *name)
{
    const json_t *bodies = json_object_get(line, "bodies");
    for (size_t i = 0; i < json_array_size(bodies); i++) {
        const char *found = json_string_value(json_object_get(json_array_get(bodies, i), "name"));
        if (found && strcmp(found, name) == 0)
            return json_array_get(bodies, i);
    }
    return NULL;
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("expected \"%s\" in:\n%s", part, text);
}
