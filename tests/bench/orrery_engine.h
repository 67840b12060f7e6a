// Orrery as an engine of the benchmark, through its public API alone.
#ifndef ORRERY_TESTS_BENCH_ORRERY_ENGINE_H
#define ORRERY_TESTS_BENCH_ORRERY_ENGINE_H

#include <orrery/orrery.h>

#include "bench/engine.h"

/// All of the engine's worlds step in one workspace, made from `workspace`.
bench_engine *bench_open_orrery(orr_workspace_def workspace);

/// Builds `scene` as a system of your own. `bodies` has room for an id for each dynamic body.
orr_system *bench_build_system(const bench_scene *scene, orr_body_id *bodies);

#endif
