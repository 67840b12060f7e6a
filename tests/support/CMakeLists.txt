# Helpers that several test programs share.
function(support_library target)
  add_library(${target} STATIC ${ARGN})
  orrery_target(${target})
  target_include_directories(${target} PUBLIC "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(${target} PRIVATE PkgConfig::CMOCKA)
endfunction()

support_library(orrery_test_server server_process.c)
target_compile_definitions(orrery_test_server PRIVATE _GNU_SOURCE
  "ORRERY_SERVER_PATH=\"$<TARGET_FILE:orrery-server>\"")
add_dependencies(orrery_test_server orrery-server)

support_library(orrery_test_talker talker.c view.c)
target_link_libraries(orrery_test_talker PUBLIC orrery_proto PRIVATE orrery_proto_json)
