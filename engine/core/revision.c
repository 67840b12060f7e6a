// The simulation revision. It has a file to itself so that a test can link another.
#include <orrery/base.h>

uint32_t orr_simulation_revision(void)
{
    return 3;
}
