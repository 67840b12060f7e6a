// How a system resolves impacts: contacts that bounce, and those that the blow passes on to.
#ifndef ORRERY_IMPACT_H
#define ORRERY_IMPACT_H

#include <orrery/base.h>

/// What impulse one contact takes. docs/physics.md has the formulas.
typedef enum orr_impact_law {
    ORR_IMPACT_CHATTERJEE_RUINA = 1,  ///< With friction, and never adds energy.
    ORR_IMPACT_NEWTON = 2,            ///< Along the normal only.
    ORR_IMPACT_FRICTIONAL_NEWTON = 3, ///< Sticks or slides. It can add energy.
} orr_impact_law;

typedef struct orr_impact_def {
    size_t size;
    orr_impact_law law;
    /// A contact loses its bounce once it has had this many impulses in a step. Up to 10,000.
    uint32_t limit;
    /// So does one that approaches slower than the fastest of its group, divided by this.
    double fraction;
    /// For Chatterjee-Ruina, from -1 to 1: how much of its slip a contact that grips reverses.
    double tangential_restitution;
} orr_impact_def;

static inline orr_impact_def orr_default_impacts(void)
{
    orr_impact_def def = {sizeof def, ORR_IMPACT_CHATTERJEE_RUINA, 20, 1000, 0};
    return def;
}

/// A new system has the defaults.
ORR_API orr_status orr_system_set_impacts(orr_system *system, const orr_impact_def *def);

/// `def` comes from `orr_default_impacts`.
ORR_API void orr_system_get_impacts(const orr_system *system, orr_impact_def *def);

#endif
