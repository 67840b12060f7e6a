# The `orrery` command. It uses the library through its public headers only.
file(GLOB cli_sources CONFIGURE_DEPENDS *.c load/*.c)
add_executable(orrery_cli ${cli_sources})
orrery_target(orrery_cli)
set_target_properties(orrery_cli PROPERTIES OUTPUT_NAME orrery)
target_compile_definitions(orrery_cli PRIVATE _XOPEN_SOURCE=700)
target_include_directories(orrery_cli PRIVATE .)
target_link_libraries(orrery_cli PRIVATE orrery_client_objects orrery_proto orrery_token
  PkgConfig::CLIENT_LIBUV m)

install(TARGETS orrery_cli)
