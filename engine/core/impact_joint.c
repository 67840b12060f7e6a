// Stopping all the rows of a joint at once, without bounce.
#include "core/impact_joint.h"

#include "core/impact_motion.h"

// A row with less than this share of its response left repeats those before it.
static const double least_pivot_share = 1e-8;

// The speed that the row forbids, or 0.
static double row_speed(const impacts *resolver, const impact_contact *contact,
                        const impact_row *row)
{
    const orr_vec3 spin = d3_sub(resolver->bodies[contact->bodies[1]].angular_velocity,
                                 resolver->bodies[contact->bodies[0]].angular_velocity);
    const double speed =
        d3_dot(row->direction, row->is_angular ? spin : relative_velocity(resolver, contact));
    return row->is_one_way ? min_double(speed, 0) : speed;
}

double joint_approach(const impacts *resolver, const impact_contact *contact)
{
    const impact_joint *joint = contact->joint;
    double fastest = 0;
    for (uint32_t i = 0; i < joint->count; i++) {
        const double speed = fabs(row_speed(resolver, contact, &joint->rows[i]));
        fastest = max_double(fastest, joint->rows[i].is_angular ? speed * joint->lever : speed);
    }
    return fastest;
}

static orr_vec3 torque_of(const impact_row *row, orr_vec3 arm)
{
    return row->is_angular ? row->direction : d3_cross(arm, row->direction);
}

static double coupling(const impacts *resolver, const impact_contact *contact,
                       const impact_row *first, const impact_row *second)
{
    double sum = 0;
    for (int side = 0; side < 2; side++) {
        const impact_body *body = &resolver->bodies[contact->bodies[side]];
        sum += d3_dot(torque_of(first, contact->arms[side]),
                      dsym_apply(body->inverse_inertia, torque_of(second, contact->arms[side])));
        if (!first->is_angular && !second->is_angular) {
            sum += d3_dot(first->direction, linear_response(body, second->direction));
        }
    }
    return sum;
}

// Gaussian elimination on a positive semidefinite matrix. `sizes` comes in as the right-hand side.
static void solve_rows(double matrix[MAX_IMPACT_ROWS][MAX_IMPACT_ROWS], const double *least,
                       uint32_t count, double *sizes)
{
    for (uint32_t pivot = 0; pivot < count; pivot++) {
        for (uint32_t i = pivot + 1; i < count && matrix[pivot][pivot] > least[pivot]; i++) {
            const double share = matrix[i][pivot] / matrix[pivot][pivot];
            for (uint32_t j = pivot; j < count; j++) {
                matrix[i][j] -= share * matrix[pivot][j];
            }
            sizes[i] -= share * sizes[pivot];
        }
    }
    for (uint32_t i = count; i-- > 0;) {
        for (uint32_t j = i + 1; j < count; j++) {
            sizes[i] -= matrix[i][j] * sizes[j];
        }
        sizes[i] = matrix[i][i] > least[i] ? sizes[i] / matrix[i][i] : 0;
    }
}

// What the bodies could answer with along any row, with no lock or pivot to hinder them.
static double response_scale(const impacts *resolver, const impact_contact *contact,
                             bool is_angular)
{
    const double inverse_mass = resolver->bodies[contact->bodies[0]].inverse_mass +
                                resolver->bodies[contact->bodies[1]].inverse_mass;
    return is_angular ? inverse_mass / (contact->joint->lever * contact->joint->lever)
                      : inverse_mass;
}

void joint_impulse(const impacts *resolver, const impact_contact *contact, orr_vec3 *linear,
                   orr_vec3 *angular)
{
    impact_joint *joint = contact->joint;
    const impact_row *rows[MAX_IMPACT_ROWS];
    double sizes[MAX_IMPACT_ROWS];
    double least[MAX_IMPACT_ROWS] = {0};
    double matrix[MAX_IMPACT_ROWS][MAX_IMPACT_ROWS] = {{0}};
    uint32_t count = 0;
    for (uint32_t i = 0; i < joint->count; i++) {
        rows[count] = &joint->rows[i];
        sizes[count] = -row_speed(resolver, contact, rows[count]);
        if (rows[count]->is_one_way && sizes[count] == 0) {
            continue;
        }
        for (uint32_t j = 0; j <= count; j++) {
            matrix[count][j] = matrix[j][count] = coupling(resolver, contact, rows[count], rows[j]);
        }
        least[count] =
            least_pivot_share *
            (matrix[count][count] + response_scale(resolver, contact, rows[count]->is_angular));
        count++;
    }
    solve_rows(matrix, least, count, sizes);
    *linear = *angular = D3_ZERO;
    for (uint32_t i = 0; i < count; i++) {
        orr_vec3 *sum = rows[i]->is_angular ? angular : linear;
        *sum = d3_add_scaled(*sum, rows[i]->direction, sizes[i]);
    }
    joint->max_impulse -= d3_length(*linear);
    joint->max_angular_impulse -= d3_length(*angular);
    if (joint->max_impulse < 0 || joint->max_angular_impulse < 0) {
        joint->count = 0;
        *linear = *angular = D3_ZERO;
    }
}
