// Holds a scene's tick rate, bounds and speed to the operator's caps.
#include "world/caps.h"

#include <math.h>

/// Returns false if `*value` is over the cap and was stated.
static bool hold_to(double cap, double *value, bool stated)
{
    if (cap <= 0 || fabs(*value) <= cap)
        return true;
    *value = *value < 0 ? -cap : cap;
    return !stated;
}

static bool hold_corner_to(double cap, orr_vec3 *corner, bool stated)
{
    return hold_to(cap, &corner->x, stated) && hold_to(cap, &corner->y, stated) &&
           hold_to(cap, &corner->z, stated);
}

static bool refuse(const char *field, double cap, const char *unit, const char *flag,
                   wire_error *error)
{
    wire_fail(error, WIRE_CODE(LIMIT), "is over the limit of %.0f %s (%s)", cap, unit, flag);
    return wire_error_in_field(error, "%s", field);
}

bool world_apply_caps(const Orrery__V1__Scene *scene, const world_settings *settings,
                      orr_system_def *def, wire_error *error)
{
    if (scene->tick_rate > settings->max_tick_rate)
        return refuse("tick_rate", settings->max_tick_rate, "Hz", "--max-tick-rate", error);
    const double u = def->units_per_metre;
    if (!hold_to(settings->max_speed_m_s * u, &def->max_speed, scene->has_max_speed))
        return refuse("max_speed", settings->max_speed_m_s, "m/s", "--max-speed", error);
    const Orrery__V1__Bounds *bounds = scene->bounds;
    const double extent = settings->max_bounds_m * u;
    if (!hold_corner_to(extent, &def->bounds_min, bounds && bounds->n_min > 0) ||
        !hold_corner_to(extent, &def->bounds_max, bounds && bounds->n_max > 0))
        return refuse("bounds", settings->max_bounds_m, "m", "--max-bounds", error);
    return true;
}
