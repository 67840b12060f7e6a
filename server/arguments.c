// Gathers each flag's value from the command line, the environment or its default.
#include "arguments.h"

#include <string.h>

#include "net/hub/directory.h"

static const command serving = {"serving", MODE_SERVE, FOR_SERVING, 0, NULL};

static const command commands[] = {
    {"relay", MODE_SERVE, FOR_RELAYING, 0, NULL},
    {"simulate", MODE_SIMULATE, FOR_SIMULATING, 1, "a scene file"},
    {"recordings", MODE_RECORDINGS, FOR_ARCHIVING, 0, NULL},
    {"export", MODE_EXPORT, FOR_ARCHIVING, 2, "a recording's id and a file to write"},
    {"import", MODE_IMPORT, FOR_ARCHIVING, 1, "an exported file"},
    {"verify", MODE_VERIFY, FOR_VERIFYING, 1, "an exported file, or --data DIR and an id"},
    {"backup", MODE_BACKUP, FOR_ARCHIVING, 1, "a new folder to write"},
};

const char *arguments_variable(const arguments *self, const char *name)
{
    const size_t length = strlen(name);
    for (char *const *each = self->environment; *each; each++)
        if (strncmp(*each, name, length) == 0 && (*each)[length] == '=' && (*each)[length + 1])
            return *each + length + 1;
    return NULL;
}

static bool is_in_use(const arguments *self, flag_id id)
{
    return flags[id].use & self->command->use;
}

// Lists

static file_options *list_for(options *wanted, flag_id id)
{
    if (id == FLAG_ROOM)
        return &wanted->rooms;
    return id == FLAG_TEMPLATE ? &wanted->templates : &wanted->scripts;
}

static bool make_room_in(file_options *list, wire_arena *arena)
{
    if (list->count < list->capacity)
        return true;
    list->capacity = 2 * list->capacity + 4;
    file_option *items = wire_arena_allocate(arena, list->capacity, sizeof *items);
    for (size_t i = 0; items && i < list->count; i++)
        items[i] = list->items[i];
    list->items = items;
    return items;
}

/// Cuts `text` at its equals sign.
static bool add_named_scene(file_options *list, const char *kind, char *text, wire_error *error)
{
    char *equals = strchr(text, '=');
    if (!equals || equals[1] == '\0')
        return usage_error(error, "must be NAME=SCENE, such as arena=arena.json, got %s",
                           wire_quote(text).text);
    *equals = '\0';
    if (!directory_check_name(text, error))
        return false;
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].name, text) == 0)
            return usage_error(error, "two %s are named %s", kind, wire_quote(text).text);
    list->items[list->count++] = (file_option){text, equals + 1};
    return true;
}

static bool add_to_guard(arguments *self, flag_id id, const char *source, char *text)
{
    http_guard *guard = &self->options->guard;
    text_list *list = id == FLAG_ALLOW_HOST ? &guard->hosts : &guard->origins;
    if (!(id == FLAG_ALLOW_HOST ? http_guard_read_host(text, self->error)
                                : http_guard_read_origin(text, self->error)))
        return wire_error_in_source(self->error, source);
    const char **items = wire_arena_allocate(&self->options->arena, list->count + 1, sizeof *items);
    if (!items)
        return usage_error(self->error, "out of memory");
    for (size_t i = 0; i < list->count; i++)
        items[i] = list->items[i];
    items[list->count++] = text;
    list->items = items;
    return true;
}

static bool add_to_list(arguments *self, flag_id id, const char *source, const char *text,
                        size_t length)
{
    char *copy = wire_arena_allocate(&self->options->arena, length + 1, 1);
    if (!copy)
        return usage_error(self->error, "out of memory");
    memcpy(copy, text, length);
    copy[length] = '\0';
    if (id == FLAG_ALLOW_HOST || id == FLAG_ALLOW_ORIGIN)
        return add_to_guard(self, id, source, copy);
    file_options *list = list_for(self->options, id);
    if (!make_room_in(list, &self->options->arena))
        return usage_error(self->error, "out of memory");
    if (id != FLAG_RULES)
        return add_named_scene(list, id == FLAG_ROOM ? "rooms" : "templates", copy, self->error) ||
               wire_error_in_source(self->error, source);
    list->items[list->count++] = (file_option){.path = copy};
    return true;
}

static bool add_each_to_list(arguments *self, flag_id id, const char *source, const char *list)
{
    for (size_t length = 0; *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (!add_to_list(self, id, source, list, length))
            return false;
    }
    return true;
}

// The command line

/// A URL that has gone astray may hold a password.
static wire_quoted quote_argument(const char *argument)
{
    const char *scheme_end = strstr(argument, "://");
    if (!scheme_end || !strchr(scheme_end, '@'))
        return wire_quote(argument);
    char start[sizeof(wire_quoted)];
    snprintf(start, sizeof start, "%.*s://...", (int)(scheme_end - argument), argument);
    return wire_quote(start);
}

static bool set_flag(arguments *self, flag_id id, const char *source, const char *text)
{
    self->texts[id] = text;
    return flags[id].kind == FLAG_IS_TEXT || flags[id].kind == FLAG_IS_LIST ||
           flag_read(&flags[id], source, text, &self->numbers[id], self->error);
}

/// `next` is the following argument, or null. Sets `*took_next` if that was the flag's value.
static bool read_flag(arguments *self, const char *argument, const char *next, bool *took_next)
{
    const size_t length = strcspn(argument, "=");
    flag_id id = 0;
    while (id < FLAG_COUNT &&
           (strncmp(flags[id].name, argument, length) != 0 || flags[id].name[length] != '\0'))
        id++;
    if (id == FLAG_COUNT)
        return usage_error(self->error, "unknown flag %s", quote_argument(argument).text);
    const char *name = flags[id].name;
    if (!is_in_use(self, id) && flags[id].use == FOR_RELAYING)
        return usage_error(self->error, "%s is only for relay", name);
    if (!is_in_use(self, id))
        return flags[id].use == FOR_SIMULATING
                   ? usage_error(self->error, "%s is only for simulate", name)
                   : usage_error(self->error, "%s is not for %s", name, self->command->name);

    const char *text = "true";
    if (argument[length] == '=') {
        text = argument + length + 1;
    } else if (flags[id].kind != FLAG_IS_SWITCH) {
        if (!next)
            return usage_error(self->error, "%s needs a value: %s", name, flags[id].placeholder);
        text = next;
        *took_next = true;
    }
    if (flags[id].kind == FLAG_IS_LIST && !add_to_list(self, id, name, text, strlen(text)))
        return false;
    return set_flag(self, id, name, text);
}

static const command *find_command(const char *name)
{
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (strcmp(commands[i].name, name) == 0)
            return &commands[i];
    return &serving;
}

static bool read_command_line(arguments *self, int argc, char *const *argv)
{
    options *wanted = self->options;
    self->command = find_command(argc > 1 ? argv[1] : "");
    wanted->mode = self->command->mode;
    const bool is_serving = self->command == &serving;
    for (int i = is_serving ? 1 : 2; i < argc; i++) {
        const char *argument = argv[i];
        if (strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0) {
            wanted->mode = MODE_HELP;
            return true;
        }
        if (strcmp(argument, "--version") == 0) {
            wanted->mode = MODE_VERSION;
            return true;
        }
        if (argument[0] == '-') {
            bool took_next = false;
            if (!read_flag(self, argument, i + 1 < argc ? argv[i + 1] : NULL, &took_next))
                return false;
            i += took_next;
        } else if (self->operand_count < self->command->operand_count) {
            self->operands[self->operand_count++] = argument;
        } else if (is_serving && find_command(argument) != &serving) {
            return usage_error(self->error, "%s must come before any flag", argument);
        } else {
            return usage_error(self->error, "unexpected argument %s%s",
                               quote_argument(argument).text,
                               is_serving ? "; to serve a scene, use --room NAME=SCENE" : "");
        }
    }
    return true;
}

// The environment and the defaults

static bool fill_in_flag(arguments *self, flag_id id)
{
    const variable_name variable = flag_variable(&flags[id]);
    const char *text = is_in_use(self, id) ? arguments_variable(self, variable.text) : NULL;
    if (text && flags[id].kind == FLAG_IS_LIST)
        return add_each_to_list(self, id, variable.text, text);
    if (!text)
        text = flags[id].default_text;
    return !text || set_flag(self, id, variable.text, text);
}

bool arguments_gather(arguments *self, int argc, char *const *argv)
{
    if (!read_command_line(self, argc, argv))
        return false;
    if (self->options->mode == MODE_HELP || self->options->mode == MODE_VERSION)
        return true;
    for (flag_id id = 0; id < FLAG_COUNT; id++)
        if (!self->texts[id] && !fill_in_flag(self, id))
            return false;
    return true;
}
