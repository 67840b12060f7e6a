// Runs the store's tests.
#include "fixture.h"

int main(void)
{
    return run_tape_tests() + run_failure_tests() + run_retention_tests() + run_damage_tests() +
               run_transfer_tests() + run_redis_tests() >
           0;
}
