# orrery-gltf, whose tests are scripts for Node's test runner in its own package.
get_target_property(importer orrery_gltf SCRIPT)
set(environment "ORRERY_TEST_IMPORTER=${importer}" "ORRERY_TEST_SERVER=$<TARGET_FILE:orrery-server>"
  "ORRERY_TEST_SOURCE_DIR=${PROJECT_SOURCE_DIR}")

file(GLOB scripts CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/clients/gltf/test/*.test.ts")
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM topic)
  set(bundle "${CMAKE_CURRENT_BINARY_DIR}/gltf_${topic}.cjs")
  orrery_node_program(test_gltf_${topic} "${script}" "${bundle}")
  add_dependencies(test_gltf_${topic} orrery_gltf orrery-server)
  add_test(NAME gltf_${topic} COMMAND "${ORRERY_NODE}" "${bundle}")
  set_tests_properties(gltf_${topic} PROPERTIES
    ENVIRONMENT "${environment}" LABELS gltf TIMEOUT 300 SKIP_RETURN_CODE 77)
endforeach()

target_compile_definitions(test_cli_levels PRIVATE "ORRERY_GLTF_PATH=\"${importer}\"")
add_dependencies(test_cli_levels orrery_gltf)
