# What a user of the installed product does. Each test is a function of check.sh.
set(environment
  "SOURCE_DIR=${PROJECT_SOURCE_DIR}" "BUILD_DIR=${PROJECT_BINARY_DIR}"
  "WORK_DIR=${CMAKE_CURRENT_BINARY_DIR}/work" "CONFIG=$<CONFIG>"
  "CMAKE=${CMAKE_COMMAND}" "CMAKE_GENERATOR=${CMAKE_GENERATOR}"
  "CC=${CMAKE_C_COMPILER}" "CFLAGS=${CMAKE_C_FLAGS}")

# install_test(NAME [PROPERTY VALUE]...)
function(install_test name)
  add_test(NAME install_${name} COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/check.sh" ${name})
  set_tests_properties(install_${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600 ${ARGN})
endfunction()

install_test(fills_a_prefix_that_can_move FIXTURES_SETUP prefix)
install_test(refers_to_neither_source_nor_build_tree FIXTURES_REQUIRED prefix)
install_test(engine_example_runs_from_the_prefix FIXTURES_REQUIRED prefix)
install_test(client_example_moves_a_crate_on_the_installed_server FIXTURES_REQUIRED prefix)
install_test(engine_builds_alone_and_outlives_its_sources COST 100)
install_test(without_node_only_the_viewer_and_the_importer_are_left_out)
if(TARGET orrery_viewer)
  install_test(viewer_is_served_from_the_prefix FIXTURES_REQUIRED prefix)
endif()
if(TARGET orrery_gltf)
  install_test(importer_runs_from_the_prefix FIXTURES_REQUIRED prefix)
endif()
