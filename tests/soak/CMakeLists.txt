# The soak's criterion, and a few turns of its churn. `./dev soak` runs the soak itself.
add_library(soak_heap_probe MODULE EXCLUDE_FROM_ALL heap_probe.c) # It needs glibc.
orrery_target(soak_heap_probe)
target_compile_definitions(soak_heap_probe PRIVATE _POSIX_C_SOURCE=200809L)

if(NOT TARGET orrery_gltf)
  return() # tests_that_need_node_were_left_out says so.
endif()

orrery_node_sources(soak_test_sources tests/soak/*.ts)

set(environment "ORRERY_TEST_SOURCE_DIR=${PROJECT_SOURCE_DIR}"
  "ORRERY_TEST_SERVER=$<TARGET_FILE:orrery-server>")
node_tests(soak tests/soak soak)
