# The real programs, on real sockets.
include("${CMAKE_CURRENT_SOURCE_DIR}/cli.cmake" OPTIONAL)

set(environment "ORRERY_TEST_SOURCE_DIR=${PROJECT_SOURCE_DIR}"
  "ORRERY_TEST_SERVER=$<TARGET_FILE:orrery-server>" "ORRERY_TEST_CLI=$<TARGET_FILE:orrery_cli>")
include("${CMAKE_CURRENT_SOURCE_DIR}/python.cmake")
if(TARGET orrery_gltf)
  include("${CMAKE_CURRENT_SOURCE_DIR}/node.cmake")
else()
  # It fails, since a run without them says nothing of the SDK, the viewer or the importer.
  add_test(NAME tests_that_need_node_were_left_out COMMAND "${CMAKE_COMMAND}" -E false)
endif()

add_library(e2e_socket_client OBJECT socket_client.c)
orrery_target(e2e_socket_client)
target_link_libraries(e2e_socket_client
  PUBLIC orrery_test_server orrery_test_talker PkgConfig::CMOCKA)
target_compile_definitions(e2e_socket_client
  PUBLIC _DEFAULT_SOURCE "RINK_SCENE=\"${CMAKE_CURRENT_SOURCE_DIR}/rink.json\"")

test_topics(topics)
list(FILTER topics INCLUDE REGEX "^server")
foreach(topic ${topics})
  orrery_test(e2e_${topic} SOURCES ${topic}_test.c LIBRARIES e2e_socket_client LABELS e2e)
endforeach()

add_library(e2e_data_folder OBJECT data_folder.c)
orrery_target(e2e_data_folder)
target_link_libraries(e2e_data_folder PUBLIC e2e_socket_client orrery_server)
target_compile_definitions(e2e_data_folder PUBLIC _GNU_SOURCE)
foreach(topic cores crash recordings storage)
  target_link_libraries(test_e2e_server_${topic} PRIVATE e2e_data_folder)
endforeach()

add_library(e2e_cluster OBJECT cluster_fixture.c)
orrery_target(e2e_cluster)
target_link_libraries(e2e_cluster PUBLIC e2e_data_folder orrery_test_redis)
test_topics(topics)
list(FILTER topics INCLUDE REGEX "^cluster")
foreach(topic ${topics})
  orrery_test(e2e_${topic} SOURCES ${topic}_test.c LABELS e2e
    LIBRARIES e2e_cluster e2e_data_folder e2e_socket_client)
endforeach()

add_executable(orrery-server-other-revision other_revision.c "${PROJECT_SOURCE_DIR}/server/main.c")
orrery_target(orrery-server-other-revision)
target_link_libraries(orrery-server-other-revision PRIVATE orrery_server orrery_client_objects)
target_sources(test_e2e_server_sample PRIVATE sample.c)
target_link_libraries(test_e2e_server_sample PRIVATE e2e_data_folder)
foreach(test test_e2e_server_sample test_e2e_cluster_sample)
  add_dependencies(${test} orrery-server-other-revision)
  target_compile_definitions(${test} PRIVATE
    "SAMPLE_DIR=\"${CMAKE_CURRENT_SOURCE_DIR}/format1\""
    "OTHER_REVISION_SERVER_PATH=\"$<TARGET_FILE:orrery-server-other-revision>\"")
endforeach()
