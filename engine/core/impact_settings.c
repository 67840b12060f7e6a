// A system's choice of collision law, and of when a sequence of impacts is cut short.
#include "core/checks.h"
#include "core/impacts.h"

static const double greatest_limit = 10000;
static const double greatest_fraction = 1e12;

static const double touching_gap_m = 1e-4;

// A step's budget of impulses: enough for any one break or cradle, and then in proportion.
enum {
    BASE_IMPULSES = 2048,
    CONSTRAINTS_PER_IMPULSE = 4,
};

impact_settings impact_settings_for(const orr_system *system, double dt_s, uint32_t seeds,
                                    uint32_t constraints)
{
    return (impact_settings){.dt_s = dt_s,
                             .touching_gap = touching_gap_m * system->settings.units_per_metre,
                             .rules = system->impacts,
                             .max_impulses = BASE_IMPULSES + system->impacts.limit + seeds +
                                             constraints / CONSTRAINTS_PER_IMPULSE};
}

static void check_impacts(checker *check, const orr_impact_def *def)
{
    if (def->law < ORR_IMPACT_CHATTERJEE_RUINA || def->law > ORR_IMPACT_FRICTIONAL_NEWTON) {
        refuse(check, ORR_INVALID, "law", "no such law: %d", (int)def->law);
    }
    check_range(check, "limit", def->limit, 0, greatest_limit);
    check_range(check, "fraction", def->fraction, 1, greatest_fraction);
    check_range(check, "tangential_restitution", def->tangential_restitution, -1, 1);
}

orr_status orr_system_set_impacts(orr_system *system, const orr_impact_def *def)
{
    checker check = check_between_steps(system);
    orr_impact_def own = orr_default_impacts();
    check_def(&check, &own, def);
    check_impacts(&check, &own);
    if (check.status == ORR_OK) {
        system->impacts = own;
    }
    return check.status;
}

void orr_system_get_impacts(const orr_system *system, orr_impact_def *def)
{
    fill_def(def, &system->impacts);
}

void archive_impact_settings(archive *file, orr_impact_def *settings)
{
    uint32_t law = settings->law;
    archive_u32(file, &law);
    archive_u32(file, &settings->limit);
    archive_doubles(file, &settings->fraction, 1);
    archive_doubles(file, &settings->tangential_restitution, 1);
    if (archive_reading(file)) {
        checker check = checker_for(NULL);
        settings->law = (orr_impact_law)law;
        check_impacts(&check, settings);
        archive_require(file, check.status == ORR_OK);
    }
}
