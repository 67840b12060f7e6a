// Linked ahead of the engine, it makes a server of a simulation revision that no release has.
#include <orrery/base.h>

uint32_t orr_simulation_revision(void)
{
    return 1000000;
}
