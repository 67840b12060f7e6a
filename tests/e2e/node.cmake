# Each *.test.ts is a test, run by Node from the build tree's copy of the sources.
orrery_node_sources(node_test_sources clients/testing/* clients/gltf/test/* tests/e2e/*.ts)

get_target_property(importer orrery_gltf SCRIPT)
list(APPEND environment "ORRERY_TEST_WORKSPACE=${ORRERY_NPM_DIR}" "ORRERY_TEST_IMPORTER=${importer}")
list(APPEND environment "ORRERY_TEST_COMPACT_STREAMS=$<TARGET_FILE:compact_streams>")
find_program(ORRERY_PROMTOOL promtool HINTS "${PROJECT_SOURCE_DIR}/.tools/promtool")
if(ORRERY_PROMTOOL)
  list(APPEND environment "ORRERY_TEST_PROMTOOL=${ORRERY_PROMTOOL}")
endif()

# node_tests(PREFIX FOLDER [LABEL]...): FOLDER/a/b.test.ts becomes the test PREFIX_a_b.
function(node_tests prefix folder)
  file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/${folder}"
    "${PROJECT_SOURCE_DIR}/${folder}/*.test.ts")
  list(FILTER scripts EXCLUDE REGEX "node_modules/")
  foreach(script IN LISTS scripts)
    string(REGEX REPLACE "^(src|test)/|\\.test\\.ts$" "" topic "${script}")
    string(MAKE_C_IDENTIFIER "${prefix}_${topic}" name)
    add_test(NAME ${name} WORKING_DIRECTORY "${ORRERY_NODE_ROOT}"
      COMMAND "${ORRERY_NODE}" clients/testing/run.js "${folder}/${script}")
    set_tests_properties(${name} PROPERTIES
      ENVIRONMENT "${environment}" LABELS "${ARGN}" TIMEOUT 300 SKIP_RETURN_CODE 77)
  endforeach()
endfunction()

node_tests(e2e tests/e2e e2e)
node_tests(gltf clients/gltf gltf)
node_tests(sdk clients/web/sdk sdk)
node_tests(viewer clients/web/viewer viewer)
add_dependencies(threaded_tests node_test_sources orrery_viewer)

target_compile_definitions(test_cli_levels PRIVATE "ORRERY_GLTF_PATH=\"${importer}\"")
add_dependencies(test_cli_levels orrery_gltf)
