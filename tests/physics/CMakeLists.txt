find_package(Threads REQUIRED)

# Engine tests may use its private headers: its algebra, and the parts that they test alone.
file(GLOB lab_sources CONFIGURE_DEPENDS *lab.c turmoil*.c)
add_library(physics_lab STATIC ${lab_sources})
orrery_target(physics_lab)
target_include_directories(physics_lab PUBLIC "${PROJECT_SOURCE_DIR}/tests" "${PROJECT_SOURCE_DIR}/engine")
target_link_libraries(physics_lab PUBLIC orrery PkgConfig::CMOCKA)

test_topics(areas BUT determinism friction)
foreach(area IN LISTS areas)
  orrery_test(physics_${area} SOURCES ${area}_test.c LIBRARIES physics_lab)
endforeach()
target_compile_definitions(test_physics_material PRIVATE
  ORRERY_MATERIALS_TABLE="${PROJECT_SOURCE_DIR}/tests/reference/materials.txt")
orrery_test(physics_friction SOURCES friction_test.c LIBRARIES physics_lab bench_trials)
orrery_test(physics_determinism SOURCES determinism_test.c LIBRARIES physics_lab Threads::Threads)
set_tests_properties(physics_determinism PROPERTIES COST 50)
if(CMAKE_C_FLAGS MATCHES "sanitize=thread")
  add_test(NAME physics_threads COMMAND test_physics_determinism races)
else()
  add_test(NAME physics_threads COMMAND test_physics_determinism threads)
endif()
set_tests_properties(physics_threads PROPERTIES LABELS threads COST 50 TIMEOUT 300)
add_dependencies(threaded_tests test_physics_determinism)

add_executable(print_hashes print_hashes.c)
orrery_target(print_hashes)
target_link_libraries(print_hashes PRIVATE physics_lab)

add_test(NAME determinism_across_builds
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/across_builds.sh" "${PROJECT_SOURCE_DIR}"
          "${CMAKE_CURRENT_BINARY_DIR}/across_builds" $<TARGET_FILE:print_hashes>
          $<IF:$<STREQUAL:${CMAKE_C_COMPILER_ID},GNU>,clang,gcc>)
set_tests_properties(determinism_across_builds PROPERTIES
  LABELS builds COST 200 SKIP_RETURN_CODE 77 TIMEOUT 900)
