# The files of deploy/, under the programs that read them. `./dev rehearse` has the slow checks.
if(NOT TARGET orrery_gltf)
  return() # tests_that_need_node_were_left_out says so.
endif()

orrery_node_sources(deploy_test_sources tests/deploy/*.ts)

set(environment "ORRERY_TEST_SOURCE_DIR=${PROJECT_SOURCE_DIR}"
  "ORRERY_TEST_SERVER=$<TARGET_FILE:orrery-server>" "ORRERY_TEST_CLI=$<TARGET_FILE:orrery_cli>")
node_tests(deploy tests/deploy deploy)
