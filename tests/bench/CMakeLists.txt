# The benchmark's scenes and trials on Orrery, which the engine's tests use too.
add_library(bench_trials STATIC
  level_scenes.c mechanics.c orrery_engine.c planar_scenes.c planar_trials.c run.c scenes.c
  trials.c)
orrery_target(bench_trials)
target_include_directories(bench_trials PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(bench_trials PUBLIC orrery m)

add_executable(orrery-bench cases.c main.c options.c report.c)
orrery_target(orrery-bench)
target_link_libraries(orrery-bench PRIVATE bench_trials orrery_workers ${CMAKE_DL_LIBS})

option(ORRERY_BENCH_PEERS "Build the benchmark's back ends for other engines (needs C++17)" OFF)
set(peer_targets "")
if(ORRERY_BENCH_PEERS)
  add_subdirectory(peers)
else()
  message(STATUS "Leaving other engines out of the benchmark: ORRERY_BENCH_PEERS is off")
endif()

set(peer_files "")
foreach(peer IN LISTS peer_targets)
  add_dependencies(orrery-bench ${peer})
  string(APPEND peer_files "\"$<TARGET_FILE:${peer}>\",")
endforeach()
target_compile_definitions(orrery-bench PRIVATE "BENCH_PEER_FILES=${peer_files}")

orrery_test(bench_judging SOURCES judging_test.c LIBRARIES bench_trials)
add_test(NAME bench_runs_every_case COMMAND orrery-bench --size 8 --ticks 30 --repeats 1)
set_tests_properties(bench_runs_every_case PROPERTIES LABELS threads TIMEOUT 300)
add_dependencies(threaded_tests orrery-bench)

# What snapshots cost.
add_library(bench_stream_meter STATIC stream_meter.c)
orrery_target(bench_stream_meter)
target_link_libraries(bench_stream_meter PUBLIC bench_trials orrery_room)
add_executable(orrery-bench-streams streams_main.c)
orrery_target(orrery-bench-streams)
target_link_libraries(orrery-bench-streams PRIVATE bench_stream_meter orrery_scenes)

add_executable(orrery-bench-interest interest_cost.c)
orrery_target(orrery-bench-interest)
target_include_directories(orrery-bench-interest PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_compile_definitions(orrery-bench-interest PRIVATE _DEFAULT_SOURCE)
target_link_libraries(orrery-bench-interest PRIVATE orrery_room m)

orrery_test(bench_stream_size SOURCES stream_size_test.c LIBRARIES bench_stream_meter)

# What storage costs: see storage.sh.
add_executable(orrery-bench-storage storage/long_recording.c storage/main.c
  "${PROJECT_SOURCE_DIR}/clients/cli/load/turntable.c")
orrery_target(orrery-bench-storage)
target_include_directories(orrery-bench-storage PRIVATE "${PROJECT_SOURCE_DIR}/clients/cli")
target_link_libraries(orrery-bench-storage PRIVATE e2e_socket_client orrery_server orrery_proto_json m)

# The server against its targets: see targets.sh.
add_executable(orrery-bench-sockets sockets.c)
orrery_target(orrery-bench-sockets)
target_link_libraries(orrery-bench-sockets PRIVATE e2e_socket_client)
