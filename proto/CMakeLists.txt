# What the server and the clients share: the schema, framing, decoding and JSON.
find_package(PkgConfig REQUIRED)
pkg_check_modules(PROTOBUF_C REQUIRED IMPORTED_TARGET GLOBAL libprotobuf-c)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
find_program(PROTOC protoc REQUIRED)
find_program(PROTOC_GEN_C protoc-gen-c REQUIRED)

set(schemas body force game interest joint material players precision protocol query
  recording scene snapshot)
list(TRANSFORM schemas REPLACE "(.+)" "orrery/v1/\\1.proto")
set(generated_dir "${CMAKE_CURRENT_BINARY_DIR}/generated")
list(TRANSFORM schemas REPLACE "(.+)\\.proto" "${generated_dir}/\\1.pb-c.c" OUTPUT_VARIABLE sources)
list(TRANSFORM schemas REPLACE "(.+)\\.proto" "${generated_dir}/\\1.pb-c.h" OUTPUT_VARIABLE headers)
file(MAKE_DIRECTORY "${generated_dir}")
add_custom_command(OUTPUT ${sources} ${headers}
  COMMAND "${PROTOC}" "--plugin=protoc-gen-c=${PROTOC_GEN_C}" "--c_out=${generated_dir}" ${schemas}
  DEPENDS ${schemas}
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  COMMENT "Generating C from the schema"
  VERBATIM)

file(GLOB compact_sources CONFIGURE_DEPENDS compact/*.c)
add_library(orrery_proto STATIC ${sources} ${headers} ${compact_sources}
  wire/arena.c wire/decode.c wire/error.c wire/field.c wire/frame.c wire/guess.c
  wire/overlay.c wire/rewrite.c wire/state_line.c wire/text.c)
orrery_target(orrery_proto)
target_include_directories(orrery_proto PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>")
target_include_directories(orrery_proto SYSTEM PUBLIC "$<BUILD_INTERFACE:${generated_dir}>")
target_link_libraries(orrery_proto PUBLIC PkgConfig::PROTOBUF_C m)

# Apart, so that a program that reads no JSON needs no jansson.
add_library(orrery_proto_json STATIC
  wire/base64.c wire/json_file.c wire/json_names.c wire/json_read.c wire/json_text.c
  wire/json_tree.c wire/json_write.c)
orrery_target(orrery_proto_json)
target_link_libraries(orrery_proto_json PUBLIC orrery_proto PRIVATE PkgConfig::JANSSON)

# What the server stores. Clients do not generate it. These files may import the wire schema.
file(GLOB stored_schemas CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
  orrery/storage/v1/*.proto)
list(TRANSFORM stored_schemas REPLACE "(.+)\\.proto" "${generated_dir}/\\1.pb-c.c"
  OUTPUT_VARIABLE stored_sources)
list(TRANSFORM stored_sources REPLACE "c$" "h" OUTPUT_VARIABLE stored_headers)
add_custom_command(OUTPUT ${stored_sources} ${stored_headers}
  COMMAND "${PROTOC}" "--plugin=protoc-gen-c=${PROTOC_GEN_C}" "--c_out=${generated_dir}"
    ${stored_schemas}
  DEPENDS ${stored_schemas} ${schemas}
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  COMMENT "Generating C from the stored formats"
  VERBATIM)
add_library(orrery_proto_storage STATIC ${stored_sources} ${stored_headers})
orrery_target(orrery_proto_storage)
target_link_libraries(orrery_proto_storage PUBLIC orrery_proto)

install(FILES ${schemas} DESTINATION "${CMAKE_INSTALL_DATADIR}/orrery/proto/orrery/v1")
