// Makes up what clients ask for. Rooms are small, so that a seed is cheap.
#include "simulation/scenes.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "simulation/fate.h"
#include "simulation/ledger.h"
#include "simulation/trace.h"

const char rules_text[] =
    "function on_start() public.heard = 0 room.set_alarm('bell', 0.4) end\n"
    "function on_alarm() public.roll = math.random(1 << 40) room.set_alarm('bell', 0.7) end\n"
    "function on_join(user) private.joins = (private.joins or 0) + 1 end\n"
    "function on_leave(user) private.leaves = (private.leaves or 0) + 1 end\n"
    "function on_command(user, command)\n"
    "  if command.remove then return false, 'nothing is removed here' end\n"
    "end\n"
    "function on_message(user, kind, data)\n"
    "  public.heard = public.heard + 1\n"
    "  pcall(room.impulse, {body = 2, linear = {0, 1, 0}})\n"
    "  if kind == 'fail' then error('it was told to fail') end\n"
    "  room.broadcast('echo', data)\n"
    "end\n";

void put(draft *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t left = sizeof self->text - self->size;
    const size_t size = (size_t)vsnprintf(self->text + self->size, left, format, arguments);
    va_end(arguments);
    if (size >= left)
        abort();
    self->size += size;
}

static void put_sometimes(draft *self, uint32_t chances, const char *text)
{
    if (one_in(chances))
        put(self, "%s", text);
}

/// Within `size` of a point that high above the origin.
static void put_vector(draft *self, const char *name, Orrery__V1__System system, double size,
                       double height)
{
    const double x = between(-size, size);
    const double y = height + between(-size, size) / 4;
    const double z = system == SYSTEM(PLANAR) ? 0 : between(-size, size) / 4;
    put(self, "'%s': [%.5f, %.5f, %.5f]", name, x, y, z);
}

static const char *pick_shape(Orrery__V1__System system)
{
    static const char sphere[] = "'sphere': {'radius': 0.3}";
    static const char box[] = "'box': {'half_extents': [0.3, 0.3, 0.3]}";
    // Rooms share it, in memory and on the disk.
    static const char hull[] = "'hull': {'points': [0, 0, 0, 0.3, 0, 0, 0, 0.3, 0, 0, 0, 0.3]}";
    if (system == SYSTEM(PLANAR))
        return one_in(8) ? box : "'circle': {'radius': 0.3}";
    return system == SYSTEM(PARTICLES) ? sphere : ONE_OF(const char *, sphere, box, hull);
}

/// Leaves the body open for more fields.
static void put_body(draft *self, Orrery__V1__System system)
{
    put(self, "{'mass': 1, 'linear_damping': 1, 'shapes': [{%s}], ", pick_shape(system));
    put_vector(self, "position", system, 5, 1.6);
}

static void put_terms(draft *self)
{
    put(self, "'players': {'leftovers': '%s'", ONE_OF(const char *, "keep", "remove", "share"));
    put_sometimes(self, 5, ", 'capacity': 2");
    if (one_in(4))
        put(self, ", 'grace': %g", ONE_OF(double, 0, 0.2, 1));
    put_sometimes(self, 8, ", 'close_when_empty': 0.5");
    put_sometimes(self, 8, ", 'max_command_rate': 10");
    put_sometimes(self, 8, ", 'view_radius': 3, 'commands': ['impulse', 'spawn', 'remove']");
    put(self, "}, ");
}

void put_scene(draft *self, uint64_t maker)
{
    const Orrery__V1__System system =
        ONE_OF(Orrery__V1__System, SYSTEM(RIGID), SYSTEM(RIGID), SYSTEM(PARTICLES), SYSTEM(PLANAR));
    static const char *const names[] = {"", "rigid", "particles", "planar"};
    put(self, "{'metadata': {'maker': '%" PRIu64 "'}, 'system': '%s', 'tick_rate': %d, ", maker,
        names[system], ONE_OF(int, 10, 20, 30, 30, 60));
    put(self, "'persistent': %s, ", one_in(3) ? "false" : "true");
    put_sometimes(self, 4, "'record': true, ");
    put_sometimes(self, 4, "'spectator_delay': 0.3, ");
    put_sometimes(self, 3, "'rules': '" RULES_NAME "', ");
    put_sometimes(self, 3, "'gravity': [0, 0, 0], ");
    put_sometimes(self, 3, "'sleep_threshold': 0.5, ");
    put_sometimes(self, 3, "'bounds': {'min': [-6, -2, -6], 'max': [6, 6, 6]}, ");
    put_sometimes(self, 4, "'precision': {'position': 0.0001, 'rotation_bits': 14}, ");
    put_sometimes(self, 4,
                  "'timeline': [{'tick': 25, 'impulse': {'body': 2, 'linear': [1, 2, 0]}}], ");
    put_terms(self);
    put(self, "'bodies': [{'motion': 'static', 'shapes': [{'plane': {}}]}");
    for (uint32_t left = 1 + below(4); left > 0; left--) {
        put(self, ", ");
        put_body(self, system);
        put(self, ", 'shared': true, 'contact_events': true}");
    }
    put(self, "]}");
}

static void put_admin_action(draft *self, const outlook *known, uint32_t body)
{
    switch (below(4)) {
    case 0:
        put(self, "'set_state': {'body': %u, ", body + (body == 1));
        put_vector(self, "position", known->system, 5, 1.6);
        put(self, "}");
        break;
    case 1:
        put(self, "'add_joint': {'a': %u, 'cable': {'anchor': [0, 5, 0]}}", body);
        break;
    default:
        put(self, "'set_game_state': {'key': 'k%u', 'json': '%" PRIu64 "'}", below(3),
            ledger_count() + 1);
    }
}

void put_action(draft *self, const outlook *known)
{
    const uint32_t body = 2 + below(known->last_id);
    const uint32_t choice = below(known->is_admin ? 10 : 7);
    if (choice < 3) {
        put(self, "'impulse': {'body': %u, ", body);
        put_vector(self, "linear", known->system, 4, 1);
        put(self, "}");
    } else if (choice < 5) {
        put(self, "'spawn': ");
        put_body(self, known->system);
        put(self, ", 'owner': '%s'}", known->user);
    } else if (choice < 7) {
        put(self, "'remove': {'body': %u}", body);
    } else {
        put_admin_action(self, known, body);
    }
}

void put_interest(draft *self)
{
    const uint32_t choice = below(5);
    put(self, "{");
    if (choice < 2)
        put_vector(self, "point", SYSTEM(PLANAR), 4, 1);
    else if (choice == 2)
        put(self, "'body': %u", 2 + below(4));
    else if (choice == 3)
        put(self, "'bytes_per_second': %u", 200 + below(1000));
    if (choice <= 2) {
        put(self, ", 'radius': %.2f", between(1, 4));
        put_sometimes(self, 4, ", 'bytes_per_second': 500");
    }
    put(self, "}");
}
