// The resting solver: substeps of soft constraints, with warm starting and a relax pass.
#include "rigid/solver.h"

#include "core/sleep.h"
#include "rigid/burdens.h"
#include "rigid/character.h"
#include "rigid/forces.h"
#include "rigid/joints.h"
#include "rigid/tally.h"

// Substeps keep this length whatever the tick rate, and so contacts keep their stiffness.
static const float substep_rate_hz = 300;

// Warm starting is itself a spring, and a constraint that is stiffer than it gains energy under a
// heavy load. With n correcting sweeps in a substep, (2 pi hertz / substep rate)^2 must stay below
// n + 1. Stacks sag by the inverse square of the frequency.
static const float contact_hz = 50;
static const float contact_damping_ratio = 5;
static const float joint_hz = 75;
static const float joint_damping_ratio = 1;
static const int joint_sweeps = 2;
// A framed joint also bears moments, which a long arm makes large. So it is stiffer, and gets more
// sweeps. Any stiffer or less damped, and a welded beam with a heavy end gains energy; any more
// damped, and a whirling pair loses it.
static const float framed_joint_hz = 100;
static const float framed_joint_damping_ratio = 1.5F;
static const int framed_joint_sweeps = 6;

static const float max_push_speed_m_s = 3;
static const float max_pull_speed_m_s = 10;
static const float short_arm_m = 0.1F;
static const float sliding_speed_m_s = 0.02F;
static const float landing_speed_m_s = 0.2F;
static const float touching_gap_m = 0.001F;

enum {
    ROWS_PER_TASK = 512,
    ROWS_PER_CACHE_LINE = 2,
};

// The contacts or the joints of a step.
typedef struct constraint_work {
    const solver *work;
    span_list spans;
    const constraint_kernels *kernels;
    /// Overflow lanes may share bodies. The scalar kernels take them one after another.
    const constraint_kernels *overflow_kernels;
    constraint_pass pass;
    uint32_t first_span;
    uint32_t first_class; ///< Those below it sit this pass out.
} constraint_work;

typedef struct body_work {
    const solver *work;
    body_kernel *kernel;
    uint32_t count;
} body_work;

const kernel_set *kernels_for(orr_simd simd)
{
    switch (simd) {
#ifdef ORRERY_X86_KERNELS
    case ORR_SIMD_AVX2:
        return &avx2_kernels;
    case ORR_SIMD_SSE2:
        return &sse2_kernels;
#endif
#ifdef ORRERY_NEON_KERNELS
    case ORR_SIMD_NEON:
        return &neon_kernels;
#endif
    default:
        return &scalar_kernels;
    }
}

static void run_body_task(void *context, uint32_t task)
{
    const body_work *job = context;
    job->kernel(job->work, task * ROWS_PER_TASK, task_end(task, job->count, ROWS_PER_TASK));
}

static void run_bodies(const orr_workspace *workspace, const solver *work, body_pass pass)
{
    body_work job = {work, kernels_for(workspace->simd)->bodies[pass],
                     pass == BODIES_TURN ? work->turner_count : work->row_count};
    workspace_run(workspace, run_body_task, &job, tasks_for(job.count, ROWS_PER_TASK));
}

static void run_span(const constraint_work *job, const constraint_kernels *kernels, const span *run)
{
    if (run->class_index >= job->first_class) {
        kernels[run->class_index].passes[job->pass](job->work, run);
    }
}

static void run_span_task(void *context, uint32_t task)
{
    const constraint_work *job = context;
    run_span(job, job->kernels, &job->spans.items[job->first_span + task]);
}

static void run_constraints(const orr_workspace *workspace, constraint_work *job,
                            constraint_pass pass)
{
    const span_list *spans = &job->spans;
    if (spans->count == 0) {
        return;
    }
    job->pass = pass;
    for (uint32_t i = 0; i < spans->group_start[GROUP_FIRST_COLOUR]; i++) {
        run_span(job, job->overflow_kernels, &spans->items[i]);
    }
    for (uint32_t group = GROUP_FIRST_COLOUR; group < spans->group_end; group++) {
        job->first_span = spans->group_start[group];
        workspace_run(workspace, run_span_task, job,
                      spans->group_start[group + 1] - job->first_span);
    }
}

// Plain balls take the first sweep, and the last ones.
static void sweep_joints(const orr_workspace *workspace, constraint_work *joints, solver *work)
{
    const int count = work->turner_count ? framed_joint_sweeps : joint_sweeps;
    for (int sweep = 0; sweep < count; sweep++) {
        work->joint_sweep = sweep;
        joints->first_class =
            sweep == 0 || sweep > count - joint_sweeps ? BALL_JOINTS : AXIAL_JOINTS;
        run_constraints(workspace, joints, PASS_SOLVE);
    }
}

// Gives each span its rows and its sink, from `*next_sink` on.
static bool lay_out(constraint_work *job, graph *store, scratch *arena, uint32_t *next_sink)
{
    if (!graph_sort_overflow(store, arena) || !cut_into_spans(store, arena, &job->spans)) {
        return false;
    }
    for (uint32_t i = 0; i < job->spans.count; i++) {
        span *run = &job->spans.items[i];
        run->rows = scratch_take(arena, float,
                                 batches_for(run->count) * BATCH_LANES *
                                     job->kernels[run->class_index].row_words);
        run->sink = *next_sink;
        *next_sink += ROWS_PER_CACHE_LINE;
    }
    return !arena->exhausted;
}

static softness soften(float hertz, float damping_ratio, float h)
{
    const float omega = 2 * (float)PI * hertz;
    const float damping = 2 * damping_ratio + h * omega;
    const float stiffness = h * omega * damping;
    return (softness){omega / damping, stiffness / (1 + stiffness)};
}

static solver make_solver(rigid_system *rigid, float h)
{
    const orr_system_def *settings = &rigid->base.settings;
    return (solver){.bodies = rigid->bodies.items,
                    .records = rigid->base.bodies.items,
                    .row_count = batches_for(awake_list(&rigid->base)->count + 1) * BATCH_LANES,
                    .h = h,
                    .metre = rigid->metre,
                    .gravity = v3_narrow(settings->gravity),
                    .contact = soften(contact_hz, contact_damping_ratio, h),
                    .joint = soften(joint_hz, joint_damping_ratio, h),
                    .framed_joint = soften(framed_joint_hz, framed_joint_damping_ratio, h),
                    .max_push_speed = max_push_speed_m_s * rigid->metre,
                    .max_pull_speed = max_pull_speed_m_s * rigid->metre,
                    .short_arm = short_arm_m * rigid->metre,
                    .sliding_speed = sliding_speed_m_s * rigid->metre,
                    .landing_speed = landing_speed_m_s * rigid->metre,
                    .touching_gap = touching_gap_m * rigid->metre,
                    .has_kinematic_bodies = rigid->kinematic_shape_count > 0,
                    .max_speed = (float)settings->max_speed};
}

static bool take_body_rows(solver *work, const index_array *awake, uint32_t sink_end,
                           scratch *arena)
{
    work->slots = scratch_take(arena, uint32_t, work->row_count);
    work->inertia = scratch_take(arena, inertia_row, work->row_count);
    work->velocity = scratch_take(arena, motion_row, sink_end);
    work->free_velocity = scratch_take(arena, motion_row, work->row_count);
    work->moved = scratch_take(arena, motion_row, work->row_count);
    work->kick = scratch_take(arena, motion_row, work->row_count);
    work->retained = scratch_take(arena, motion_row, work->row_count);
    if (arena->exhausted) {
        return false;
    }
    for (uint32_t row = 0; row < work->row_count; row++) {
        work->slots[row] = row > 0 && row <= awake->count ? awake->items[row - 1] : WORLD_BODY;
    }
    return true;
}

static void add_loads(const orr_system *system, const solver *work)
{
    for (uint32_t i = 0; i < system->loads.count; i++) {
        const body_load *load = &system->loads.items[i];
        const uint32_t rank = work->records[load->body].rank;
        const inertia_row *inertia = &work->inertia[rank];
        motion_row *kick = &work->kick[rank];
        kick->linear =
            v3_add_scaled(kick->linear, v3_narrow(load->force), inertia->inverse_mass * work->h);
        kick->angular =
            v3_scale(sym_apply(inertia->inverse_inertia, v3_narrow(load->torque)), work->h);
    }
}

int least_substeps(float dt_s)
{
    return substeps_in(dt_s);
}

int substeps_in(float dt_s)
{
    return (int)ceilf(dt_s * substep_rate_hz * (1 - 1e-4F));
}

bool solve_constraints(rigid_system *rigid, orr_workspace *workspace, float dt_s, solver *work)
{
    scratch *arena = &workspace->scratch;
    const kernel_set *kernels = kernels_for(workspace->simd);
    const int substeps = rigid->forces.substeps;
    *work = make_solver(rigid, dt_s / (float)substeps);
    work->dt_s = dt_s;
    constraint_work joints = {
        .work = work, .kernels = kernels->joints, .overflow_kernels = scalar_kernels.joints};
    constraint_work contacts = {
        .work = work, .kernels = kernels->contacts, .overflow_kernels = scalar_kernels.contacts};
    uint32_t sink_end = work->row_count;
    if (!lay_out(&joints, &rigid->joints, arena, &sink_end) ||
        !lay_out(&contacts, &rigid->contacts, arena, &sink_end) ||
        !take_body_rows(work, awake_list(&rigid->base), sink_end, arena)) {
        return false;
    }
    run_bodies(workspace, work, BODIES_LOAD);
    steady_taut_bodies(rigid, work);
    add_loads(&rigid->base, work);
    add_forces(rigid, work);
    add_character_forces(rigid, work);
    if (!list_turners(rigid, work, arena)) {
        return false;
    }
    run_bodies(workspace, work, BODIES_START);
    run_constraints(workspace, &joints, PASS_PREPARE);
    run_constraints(workspace, &contacts, PASS_PREPARE);
    burden_list burdens;
    if (!find_burdens(work, &contacts.spans, arena, &burdens)) {
        return false;
    }
    for (int substep = 1; substep <= substeps; substep++) {
        const constraint_pass relax = substep == substeps ? PASS_LAST_RELAX : PASS_RELAX;
        if (substep > 1) {
            follow_springs(&rigid->forces, work);
            run_bodies(workspace, work, BODIES_ACCELERATE);
        }
        sweep_joints(workspace, &joints, work);
        sweep_burdens(work, &burdens, PASS_SOLVE);
        run_constraints(workspace, &contacts, PASS_SOLVE);
        run_bodies(workspace, work, BODIES_MOVE);
        if (work->turner_count) {
            run_bodies(workspace, work, BODIES_TURN);
        }
        run_constraints(workspace, &joints, relax);
        sweep_burdens(work, &burdens, PASS_RELAX);
        run_constraints(workspace, &contacts, rigid->tally.count ? PASS_LAST_RELAX : relax);
        tally_substep(rigid, work->h);
    }
    return true;
}

void store_bodies(const orr_workspace *workspace, const solver *work)
{
    // The first batch and the last both write to the world's body, so they must not run at once.
    solver most = *work;
    most.row_count -= BATCH_LANES;
    run_bodies(workspace, &most, BODIES_STORE);
    kernels_for(workspace->simd)->bodies[BODIES_STORE](work, most.row_count, work->row_count);
}
