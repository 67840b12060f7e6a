orrery_test(wire_frame SOURCES frame_test.c LIBRARIES orrery_proto LABELS unit)
orrery_test(wire_decode SOURCES decode_test.c LIBRARIES orrery_proto LABELS unit)
orrery_test(wire_text SOURCES text_test.c LIBRARIES orrery_proto PkgConfig::JANSSON LABELS unit)
orrery_test(wire_json SOURCES json_test.c LIBRARIES orrery_proto_json LABELS unit)
orrery_test(compact SOURCES compact_test.c LIBRARIES orrery_proto LABELS unit)
target_compile_definitions(test_compact PRIVATE
  "ORRERY_COMPACT_MANUAL=\"${PROJECT_SOURCE_DIR}/docs/compact.md\"")
orrery_test(compact_properties SOURCES compact_property_test.c LIBRARIES orrery_proto LABELS unit)

# For the SDK's tests and its benchmark.
add_executable(compact_streams compact_streams.c)
orrery_target(compact_streams)
target_include_directories(compact_streams PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(compact_streams PRIVATE orrery_proto)
add_dependencies(threaded_tests compact_streams)
