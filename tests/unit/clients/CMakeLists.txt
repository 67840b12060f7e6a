set(clients "${PROJECT_SOURCE_DIR}/clients")

add_library(play_server OBJECT play_server.c)
orrery_target(play_server)
target_compile_definitions(play_server PUBLIC _XOPEN_SOURCE=700)
target_include_directories(play_server PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(play_server PUBLIC orrery_client_objects orrery_proto_json PkgConfig::CMOCKA)

test_topics(topics)
foreach(name ${topics})
  orrery_test(client_${name} SOURCES ${name}_test.c
    LIBRARIES play_server orrery_client_objects PkgConfig::CLIENT_LIBUV LABELS unit)
endforeach()

target_include_directories(test_client_transport PRIVATE "${clients}/c")
target_include_directories(test_client_report PRIVATE "${clients}/cli")
target_sources(test_client_report PRIVATE
  "${clients}/cli/body_table.c" "${clients}/cli/safe_text.c" "${clients}/cli/load/histogram.c")

add_test(NAME client_exports COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}"
  "-DLIBRARY=$<TARGET_FILE:orrery_client>" "-DINCLUDE_DIR=${clients}/c/include"
  -P "${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake")
set_tests_properties(client_exports PROPERTIES LABELS unit)
