# The `orrery` command and the library's example, against the real server.
add_library(cli_process STATIC cli_process.c)
orrery_target(cli_process)
target_compile_definitions(cli_process PUBLIC _GNU_SOURCE
  "ORRERY_CLI_PATH=\"$<TARGET_FILE:orrery_cli>\""
  "ORRERY_EXAMPLE_PATH=\"$<TARGET_FILE:orrery_push_crate>\"")
target_link_libraries(cli_process PUBLIC orrery_test_server PkgConfig::JANSSON PkgConfig::CMOCKA)
add_dependencies(cli_process orrery_cli orrery_push_crate)

test_topics(topics)
list(FILTER topics INCLUDE REGEX "^cli_")
foreach(topic ${topics})
  orrery_test(${topic} SOURCES ${topic}_test.c LIBRARIES cli_process LABELS e2e)
endforeach()
foreach(name levels scenes)
  target_sources(test_cli_${name} PRIVATE spectator.c)
  target_link_libraries(test_cli_${name} PRIVATE orrery::client PkgConfig::CLIENT_LIBUV)
endforeach()

add_library(e2e_guest OBJECT guest.c cutting_proxy.c)
orrery_target(e2e_guest)
target_link_libraries(e2e_guest PUBLIC cli_process orrery::client PkgConfig::CLIENT_LIBUV)
foreach(name game resume)
  target_link_libraries(test_cli_${name} PRIVATE e2e_guest)
endforeach()

add_executable(bad_link bad_link.c)
orrery_target(bad_link)
target_compile_definitions(bad_link PRIVATE _DEFAULT_SOURCE)
target_include_directories(bad_link PRIVATE "${PROJECT_SOURCE_DIR}/tests")
add_test(NAME network_trial COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/network_trial.sh"
  $<TARGET_FILE:orrery-server> $<TARGET_FILE:orrery_cli> $<TARGET_FILE:orrery_ball_bot>
  $<TARGET_FILE:bad_link>)
# The cost starts it first, so that its idle time overlaps the other tests.
set_tests_properties(network_trial PROPERTIES
  LABELS network TIMEOUT 240 SKIP_RETURN_CODE 77 COST 100)
