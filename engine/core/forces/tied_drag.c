// Drag on a body that is on springs. Held steady over a slice, as for other bodies, it would feed
// any vibration that is faster than the slices, so it follows the body's velocity in each substep.
#include "core/forces/parts.h"

tied_drag tie_drag(const field_sum *sum, const spring_tie *tie, double heave_rate, double turn_rate)
{
    // Several fluids act as one that flows at their weighted mean.
    const double rate = sum->linear + sum->quadratic_times_speed;
    const orr_vec3 flow = rate > 0 ? d3_scale(sum->drag, 1 / rate) : D3_ZERO;
    return (tied_drag){.first_velocity = tie->velocity,
                       .first_flow = flow,
                       .first_drag = sum->drag,
                       .linear = max_double(rate - sum->quadratic * d3_length(flow), 0),
                       .quadratic = sum->quadratic,
                       .heave_rate = heave_rate,
                       .turn_rate = turn_rate};
}

void follow_drag(const force_sample *sample, uint32_t place)
{
    spring_tie *tie = &sample->ties[place];
    const tied_drag *drag = &sample->drags[place];
    const body_push *push = &sample->pushes[tie->rank];
    const double share_s = push->mobility * sample->h;
    const orr_vec3 gained = d3_widen(v3_sub(tie->velocity.linear, drag->first_velocity.linear));
    const orr_vec3 flow = d3_sub(drag->first_flow, gained);
    const double stopped =
        min_double((drag->linear + drag->quadratic * d3_length(flow)) * share_s, 1);
    orr_vec3 change = d3_sub_scaled(d3_scale(flow, stopped), drag->first_drag, share_s);
    change =
        d3_sub_scaled(change, sample->up, d3_dot(gained, sample->up) * drag->heave_rate * share_s);
    tie->kick.linear = v3_add(tie->kick.linear, v3_narrow(change));
    tie->kick.angular = v3_sub_scaled(
        tie->kick.angular, v3_sub(tie->velocity.angular, drag->first_velocity.angular),
        (float)(drag->turn_rate * push->turning_mobility * sample->h));
}
