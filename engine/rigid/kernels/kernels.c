// One set of kernels. The build compiles this file once for each instruction set, naming the set
// in KERNEL_SET. Each class of contact, and each pass, gets a function with no branch on either.
#include "rigid/kernels/balls.h"
#include "rigid/kernels/bodies.h"
#include "rigid/kernels/contact_prepare.h"
#include "rigid/kernels/contact_solve.h"
#include "rigid/kernels/joint_solve.h"
#include "rigid/kernels/reuse.h"
#include "rigid/kernels/survey.h"

#define KERNEL(name, call)                                                                         \
    static void name(const solver *work, const span *run)                                          \
    {                                                                                              \
        call;                                                                                      \
    }

#define CONTACT_KERNELS(name, points, rolls)                                                       \
    KERNEL(prepare_contacts_##name, prepare_contacts(work, run, points, rolls))                    \
    KERNEL(solve_contacts_##name, solve_contacts(work, run, points, rolls, PASS_SOLVE))            \
    KERNEL(relax_contacts_##name, solve_contacts(work, run, points, rolls, PASS_RELAX))            \
    KERNEL(finish_contacts_##name, solve_contacts(work, run, points, rolls, PASS_LAST_RELAX))

CONTACT_KERNELS(1, 1, false)
CONTACT_KERNELS(2, 2, false)
CONTACT_KERNELS(4, 4, false)
CONTACT_KERNELS(rolling, 2, true)
KERNEL(solve_ball_joints, solve_balls(work, run, PASS_SOLVE))
KERNEL(relax_ball_joints, solve_balls(work, run, PASS_RELAX))
KERNEL(finish_ball_joints, solve_balls(work, run, PASS_LAST_RELAX))
KERNEL(solve_framed, solve_framed_joints(work, run, PASS_SOLVE))
KERNEL(relax_framed, solve_framed_joints(work, run, PASS_RELAX))
KERNEL(finish_framed, solve_framed_joints(work, run, PASS_LAST_RELAX))

const kernel_set KERNEL_SET = {
    .check_reuse = check_reuse,
    .find_bounces = find_bounces,
    .survey = survey_batch,
    .bodies = {load_bodies, start_bodies, accelerate_bodies, move_bodies, turn_bodies,
               store_moved_bodies},
    .contacts =
        {
            {CONTACT_ROW_WORDS(1),
             {prepare_contacts_1, solve_contacts_1, relax_contacts_1, finish_contacts_1}},
            {CONTACT_ROW_WORDS(2),
             {prepare_contacts_2, solve_contacts_2, relax_contacts_2, finish_contacts_2}},
            {CONTACT_ROW_WORDS(4),
             {prepare_contacts_4, solve_contacts_4, relax_contacts_4, finish_contacts_4}},
            {ROLLING_ROW_WORDS,
             {prepare_contacts_rolling, solve_contacts_rolling, relax_contacts_rolling,
              finish_contacts_rolling}},
        },
    .joints =
        {
            {WORDS_IN(ball_row),
             {prepare_balls, solve_ball_joints, relax_ball_joints, finish_ball_joints}},
            {WORDS_IN(joint_row),
             {prepare_framed_joints, solve_framed, relax_framed, finish_framed}},
            {WORDS_IN(joint_row),
             {prepare_framed_joints, solve_framed, relax_framed, finish_framed}},
        },
};
