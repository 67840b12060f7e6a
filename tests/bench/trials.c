// Runs each scene and judges its outcome. Comparisons are written so that NaN fails.
#include "bench/trials.h"

#include <math.h>
#include <string.h>

#include "bench/mechanics.h"
#include "bench/run.h"
#include "bench/scenes.h"

static bench_run run_through(bench_engine *engine, bench_scene scene, uint32_t ticks)
{
    bench_run run = bench_begin(engine, scene, 1);
    bench_advance(&run, ticks);
    return run;
}

static bench_vec3 start_of_last(const bench_run *run)
{
    return run->scene.bodies[run->scene.body_count - 1].position;
}

static bench_state state_of_last(const bench_run *run)
{
    return bench_read(run, run->scene.body_count - 1);
}

static double worse(double a, double b)
{
    return isnan(a) || a > b ? a : b;
}

bench_result bench_run_pyramid(bench_engine *engine, uint32_t size, uint32_t ticks)
{
    bench_run run = run_through(engine, bench_pyramid(size), ticks);
    return bench_end(&run, bench_distance(state_of_last(&run).position, start_of_last(&run)), NULL);
}

static bench_result run_pile(bench_engine *engine, uint32_t size, uint32_t ticks,
                             double restitution)
{
    bench_scene scene = bench_pile(size);
    scene.restitution = restitution;
    bench_run run = run_through(engine, scene, ticks);
    const double wall = run.scene.statics[run.scene.static_count - 1].position.z;
    double energy = 0;
    bool all_inside = true;
    for (size_t i = 0; i < run.scene.body_count; i++) {
        const bench_state state = bench_read(&run, i);
        const bench_vec3 p = state.position;
        energy += bench_kinetic_energy(&run.scene.bodies[i], &state);
        all_inside = all_inside && p.y > 0 && fabs(p.x) < wall && fabs(p.z) < wall;
    }
    return bench_end(&run, energy, all_inside ? NULL : "loses some");
}

bench_result bench_run_pile(bench_engine *engine, uint32_t size, uint32_t ticks)
{
    return run_pile(engine, size, ticks, 0);
}

bench_result bench_run_bouncy_pile(bench_engine *engine, uint32_t size, uint32_t ticks)
{
    return run_pile(engine, size, ticks, 0.5);
}

bench_result bench_run_rooms(bench_engine *engine, uint32_t size, uint32_t ticks)
{
    const uint32_t kick_period = 30;
    bench_run run = bench_begin(engine, bench_room(), size);
    for (uint32_t tick = 0; tick < ticks; tick++) {
        for (uint32_t i = 0; tick % kick_period == 0 && i < size; i++)
            engine->add_velocity(run.worlds[i], (i + tick / kick_period) % BENCH_ROOM_BODIES,
                                 (bench_vec3){5, 0, 0});
        bench_advance(&run, 1);
    }
    return bench_end(&run, 0, NULL);
}

bench_result bench_run_asleep(bench_engine *engine, uint32_t size, uint32_t ticks)
{
    const uint32_t ticks_to_fall_asleep = 240; // Twice the longest wait of any peer, Bullet's.
    bench_scene scene = bench_room();
    scene.sleep = true;
    bench_run run = bench_begin(engine, scene, size);
    bench_settle(&run, ticks_to_fall_asleep);
    bool awake = false;
    for (size_t i = 0; i < BENCH_ROOM_BODIES; i++)
        awake = awake || bench_read(&run, i).awake;
    bench_advance(&run, ticks);
    return bench_end(&run, 0, awake ? "awake" : NULL);
}

static bench_vec3 anchor_on(const bench_run *run, size_t body, bench_vec3 anchor)
{
    if (body == BENCH_THE_WORLD)
        return anchor;
    const bench_state state = bench_read(run, body);
    return bench_carried_point(&run->scene.bodies[body], &state, anchor);
}

static bench_result run_joints(bench_engine *engine, bench_scene scene, uint32_t ticks)
{
    bench_run run = bench_begin(engine, scene, 1);
    double gap = 0;
    for (uint32_t tick = 0; tick < ticks; tick++) {
        bench_advance(&run, 1);
        for (size_t i = 0; i < run.scene.joint_count; i++) {
            const bench_joint *joint = &run.scene.joints[i];
            gap = worse(gap, bench_distance(anchor_on(&run, joint->a, joint->anchor),
                                            anchor_on(&run, joint->b, joint->anchor)));
        }
    }
    return bench_end(&run, gap, NULL);
}

bench_result bench_run_chains(bench_engine *engine, uint32_t size, uint32_t ticks)
{
    return run_joints(engine, bench_chains(size), ticks);
}

bench_result bench_run_ragdolls(bench_engine *engine, uint32_t size, uint32_t ticks)
{
    return run_joints(engine, bench_ragdolls(size), ticks);
}

bench_result bench_run_terrain(bench_engine *engine, uint32_t size, uint32_t ticks)
{
    bench_run run = run_through(engine, bench_terrain(size), ticks);
    size_t above = 0;
    for (size_t i = 0; i < run.scene.body_count; i++)
        above += bench_height_over_terrain(size, bench_read(&run, i).position) > 0;
    return bench_end(&run, (double)(run.scene.body_count - above), NULL);
}

bench_result bench_run_rays(bench_engine *engine, uint32_t size, uint32_t ticks)
{
    if (!engine->cast_ray)
        return (bench_result){.failure = "no rays"};
    const size_t count = (size_t)200 * size;
    bench_ray *rays = bench_terrain_rays(size, count);
    bench_run run = bench_begin(engine, bench_terrain(size), 1);
    bench_settle(&run, 1); // Engines put their trees in order as they step.
    double sum = 0;
    const bench_instant start = bench_now();
    for (uint32_t tick = 0; tick < ticks; tick++)
        for (size_t i = 0; i < count; i++)
            sum += engine->cast_ray(run.worlds[0], &rays[i]);
    bench_charge(&run, start, ticks);
    free(rays);
    return bench_end(&run, sum / ticks / (double)count, NULL);
}

static double rod_length(const bench_run *run, const bench_joint *rod, bool at_first)
{
    const bench_body *bodies = run->scene.bodies;
    bench_vec3 end = rod->anchor;
    if (rod->b != BENCH_THE_WORLD)
        end = at_first ? bodies[rod->b].position : bench_read(run, rod->b).position;
    return bench_distance(at_first ? bodies[rod->a].position : bench_read(run, rod->a).position,
                          end);
}

static bench_result run_net(bench_engine *engine, uint32_t side, double radius, uint32_t ticks)
{
    if (strcmp(engine->name, "Orrery") != 0)
        return (bench_result){.failure = "no particles"};
    bench_run run = bench_begin(engine, bench_net(side, radius), 1);
    double stretch = 0;
    for (uint32_t tick = 1; tick <= ticks; tick++) {
        bench_advance(&run, 1);
        for (size_t i = 0; tick % 10 == 0 && i < run.scene.joint_count; i++) {
            const bench_joint *rod = &run.scene.joints[i];
            stretch = worse(stretch,
                            fabs(rod_length(&run, rod, false) / rod_length(&run, rod, true) - 1));
        }
    }
    return bench_end(&run, 100 * stretch, NULL);
}

bench_result bench_run_net(bench_engine *engine, uint32_t size, uint32_t ticks)
{
    return run_net(engine, size, 0, ticks);
}

bench_result bench_run_beaded_net(bench_engine *engine, uint32_t size, uint32_t ticks)
{
    return run_net(engine, size, 0.04, ticks);
}

/// A stack has given way once its top cube is half a cube lower than it began.
static bench_result run_stack(bench_engine *engine, bench_scene scene, uint32_t ticks,
                              const char *failure)
{
    bench_run run = run_through(engine, scene, ticks);
    const double sag = start_of_last(&run).y - state_of_last(&run).position.y;
    return bench_end(&run, sag, sag < 0.5 ? NULL : failure);
}

bench_result bench_run_column(bench_engine *engine, uint32_t size, uint32_t ticks)
{
    return run_stack(engine, bench_column(size), ticks, "falls");
}

bench_result bench_run_heavy_on_light(bench_engine *engine, uint32_t size, uint32_t ticks)
{
    return run_stack(engine, bench_heavy_on_light(size), ticks, "through");
}

bench_result bench_run_shots(bench_engine *engine, uint32_t size, uint32_t ticks)
{
    bench_run run = run_through(engine, bench_shots(size), ticks);
    uint32_t stopped = 0;
    for (size_t i = 0; i < size; i++)
        stopped += bench_read(&run, i).position.x < 0;
    return bench_end(&run, size - stopped, NULL);
}

bench_result bench_run_drop(bench_engine *engine, uint32_t size, uint32_t ticks)
{
    bench_run run = bench_begin(engine, bench_drop(size), 1);
    bool bounced = false;
    double apex = 0;
    for (uint32_t tick = 0; tick < ticks; tick++) {
        bench_advance(&run, 1);
        const bench_state ball = bench_read(&run, 0);
        bounced = bounced || ball.velocity.y > 0;
        if (bounced)
            apex = worse(apex, ball.position.y - run.scene.bodies[0].radius);
    }
    return bench_end(&run, apex / size, NULL);
}

bench_result bench_run_cradle(bench_engine *engine, uint32_t size, uint32_t ticks)
{
    bench_run run = run_through(engine, bench_cradle(size), ticks);
    return bench_end(&run, state_of_last(&run).velocity.x, NULL);
}
