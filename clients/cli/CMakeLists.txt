# The `orrery` command. It uses the library through its public headers only.
add_executable(orrery_cli
  body_commands.c body_table.c commands.c complain.c errand.c flags.c link.c main.c materials.c
  print.c query_commands.c room_commands.c safe_text.c scene_file.c screen.c signals.c watch.c
  load/bots.c load/histogram.c load/load.c load/results.c load/rooms.c load/turntable.c)
orrery_target(orrery_cli)
set_target_properties(orrery_cli PROPERTIES OUTPUT_NAME orrery)
target_compile_definitions(orrery_cli PRIVATE _XOPEN_SOURCE=700)
target_include_directories(orrery_cli PRIVATE .)
target_link_libraries(orrery_cli PRIVATE orrery_client_objects orrery_proto PkgConfig::CLIENT_LIBUV m)

install(TARGETS orrery_cli)
