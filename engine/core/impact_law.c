// The collision laws: what impulse one point of contact takes.
#include "core/impact_law.h"

// The size of the impulse along the normal that would just stop the approach.
static double stopping_impulse(const collision *hit)
{
    return -d3_dot(hit->velocity, hit->normal) /
           d3_dot(hit->normal, dsym_apply(hit->response, hit->normal));
}

static orr_vec3 tangential_part(orr_vec3 v, orr_vec3 normal)
{
    return d3_sub_scaled(v, normal, d3_dot(v, normal));
}

// A contact that has broken loose cannot rub harder than it held.
static double sliding_friction(const collision *hit)
{
    return min_double(hit->dynamic_friction, hit->static_friction);
}

// Chatterjee and Ruina, "A New Algebraic Rigid-Body Collision Law" (1998).
static orr_vec3 chatterjee_ruina(const collision *hit, double tangential_restitution)
{
    const orr_vec3 n = hit->normal;
    const double stopping = stopping_impulse(hit);
    const orr_vec3 sticking = d3_neg(dsym_apply(dsym_inverse(hit->response), hit->velocity));
    const double bounce = (1 + hit->restitution) * stopping;
    const orr_vec3 grip = d3_sub_scaled(sticking, n, stopping);
    const double grip_normal = d3_dot(grip, n);
    const double grip_tangential = d3_length(tangential_part(grip, n));
    double share = 1 + tangential_restitution;
    if (share * grip_tangential > hit->static_friction * (bounce + share * grip_normal)) {
        const double mu = sliding_friction(hit);
        share = mu > 0 ? mu * bounce / (grip_tangential - mu * grip_normal) : 0;
    }
    return d3_add_scaled(d3_scale(n, bounce), grip, share);
}

static orr_vec3 frictional_newton(const collision *hit)
{
    const orr_vec3 n = hit->normal;
    const double normal_speed = d3_dot(hit->velocity, n);
    const orr_vec3 sticking =
        dsym_apply(dsym_inverse(hit->response),
                   d3_sub(d3_scale(n, -hit->restitution * normal_speed), hit->velocity));
    if (d3_length(tangential_part(sticking, n)) <= hit->static_friction * d3_dot(sticking, n)) {
        return sticking;
    }
    const orr_vec3 slip = tangential_part(hit->velocity, n);
    const double slip_speed = d3_length(slip);
    if (slip_speed > 1e-9 * -normal_speed) {
        const orr_vec3 direction = d3_sub_scaled(n, slip, sliding_friction(hit) / slip_speed);
        const double give = d3_dot(n, dsym_apply(hit->response, direction));
        if (give > 0) {
            return d3_scale(direction, -(1 + hit->restitution) * normal_speed / give);
        }
    }
    // There is no direction to slide in, or sliding would never stop the approach.
    return chatterjee_ruina(hit, 0);
}

orr_vec3 collision_impulse(const collision *hit, orr_impact_law law, double tangential_restitution)
{
    switch (law) {
    case ORR_IMPACT_NEWTON:
        return d3_scale(hit->normal, (1 + hit->restitution) * stopping_impulse(hit));
    case ORR_IMPACT_FRICTIONAL_NEWTON:
        return frictional_newton(hit);
    default:
        return chatterjee_ruina(hit, tangential_restitution);
    }
}
