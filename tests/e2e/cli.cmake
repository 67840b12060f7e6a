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
