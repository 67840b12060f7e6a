// Checks a `Precision`, and turns counts of its steps back into a body's state.
#include "compact/grid.h"

#include <math.h>

#include "wire/text.h"

// Half of what 32 bits hold, since a body passes a limit before it is stopped.
#define MOST_STEPS 0x1p30
#define DEFAULT_POSITION_STEP_M (1.0 / 512)
#define DEFAULT_VELOCITY_STEP_M_S (1.0 / 64)
// No component of a unit quaternion but the largest can exceed this.
#define ROOT_OF_HALF 0.70710678118654752440
// Steps beyond these would overflow or vanish when multiplied by a count of them.
#define FINEST_STEP 1e-30
#define COARSEST_STEP 1e30
// A body's spin has no limit of its own. This leaves room for 200,000 radians a second.
#define FINEST_ANGULAR_STEP 1e-4

enum {
    FEWEST_ROTATION_BITS = 4,
    MOST_ROTATION_BITS = 24
};

static bool is_within(double value, double least, double most)
{
    return value >= least && value <= most;
}

static bool check_step(double step, double finest, wire_error *error)
{
    return is_within(step, finest, COARSEST_STEP) ||
           wire_fail(error, WIRE_CODE(INVALID), "must be from %g to %g, got %s", finest,
                     COARSEST_STEP, wire_number(step).text);
}

static bool check_reach(double step, double reach, const char *limit, wire_error *error)
{
    if (!check_step(step, FINEST_STEP, error))
        return false;
    return reach <= step * MOST_STEPS ||
           wire_fail(error, WIRE_CODE(INVALID),
                     "2^30 steps of %s fall short of %s (%s); use a step of %.3g or more, or "
                     "reduce %s",
                     wire_number(step).text, limit, wire_number(reach).text,
                     1.01 * reach / MOST_STEPS, limit);
}

static bool check_rotation_bits(uint32_t bits, wire_error *error)
{
    return is_within(bits, FEWEST_ROTATION_BITS, MOST_ROTATION_BITS) ||
           wire_fail(error, WIRE_CODE(INVALID), "must be from %d to %d, got %u",
                     FEWEST_ROTATION_BITS, MOST_ROTATION_BITS, bits);
}

bool compact_settle_precision(const Orrery__V1__Precision *given, compact_reach reach,
                              Orrery__V1__Precision *settled, wire_error *error)
{
    static const Orrery__V1__Precision unset = ORRERY__V1__PRECISION__INIT;
    given = given ? given : &unset;
    *settled = unset;
    settled->has_position = settled->has_rotation_bits = true;
    settled->has_velocity = settled->has_angular_velocity = true;
    const double metre = reach.units_per_metre;
    settled->position = given->has_position ? given->position : DEFAULT_POSITION_STEP_M * metre;
    settled->velocity = given->has_velocity ? given->velocity : DEFAULT_VELOCITY_STEP_M_S * metre;
    settled->rotation_bits = given->rotation_bits;
    settled->angular_velocity = given->angular_velocity;

    if (!check_reach(settled->position, reach.position, "the scene's bounds", error))
        return wire_error_in_field(error, "position");
    if (!check_rotation_bits(settled->rotation_bits, error))
        return wire_error_in_field(error, "rotation_bits");
    if (!check_reach(settled->velocity, reach.speed, "the scene's max_speed", error))
        return wire_error_in_field(error, "velocity");
    return check_step(settled->angular_velocity, FINEST_ANGULAR_STEP, error) ||
           wire_error_in_field(error, "angular_velocity");
}

bool compact_grid_init(compact_grid *grid, const Orrery__V1__Precision *settled)
{
    if (!settled || !is_within(settled->rotation_bits, FEWEST_ROTATION_BITS, MOST_ROTATION_BITS))
        return false;
    grid->step[COMPACT_POSITION] = settled->position;
    grid->step[COMPACT_ROTATION] = ROOT_OF_HALF / ((1 << (settled->rotation_bits - 1)) - 1);
    grid->step[COMPACT_VELOCITY] = settled->velocity;
    grid->step[COMPACT_ANGULAR_VELOCITY] = settled->angular_velocity;
    for (int v = 0; v < COMPACT_VECTORS; v++) {
        if (!is_within(grid->step[v], FINEST_STEP, COARSEST_STEP))
            return false;
        grid->steps_per_unit[v] = 1 / grid->step[v];
    }
    return true;
}

static void restore_rotation(const compact_state *state, double step, double rotation[4])
{
    const uint32_t largest = state->form & COMPACT_LARGEST_MASK;
    double squares = 0;
    for (uint32_t i = 0; i < 3; i++) {
        const double component = state->vectors[COMPACT_ROTATION][i] * step;
        rotation[i + (i >= largest)] = component;
        squares += component * component;
    }
    rotation[largest] = squares < 1 ? sqrt(1 - squares) : 0;
    for (int i = 0; squares > 1 && i < 4; i++)
        rotation[i] /= sqrt(squares);
}

void compact_dequantise(const compact_grid *grid, const compact_state *state, compact_body *body)
{
    body->id = state->id;
    body->awake = !(state->form & COMPACT_ASLEEP);
    for (int i = 0; i < 3; i++) {
        body->position[i] = state->vectors[COMPACT_POSITION][i] * grid->step[COMPACT_POSITION];
        body->velocity[i] = state->vectors[COMPACT_VELOCITY][i] * grid->step[COMPACT_VELOCITY];
        body->angular_velocity[i] =
            state->vectors[COMPACT_ANGULAR_VELOCITY][i] * grid->step[COMPACT_ANGULAR_VELOCITY];
    }
    restore_rotation(state, grid->step[COMPACT_ROTATION], body->rotation);
}
