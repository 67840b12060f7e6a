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

find_program(ORRERY_REDIS_SERVER redis-server HINTS "${PROJECT_SOURCE_DIR}/.tools/redis-server")
find_program(ORRERY_HAPROXY haproxy HINTS "${PROJECT_SOURCE_DIR}/.tools/haproxy" /usr/sbin)
support_library(orrery_test_redis redis_process.c)
target_compile_definitions(orrery_test_redis PRIVATE _GNU_SOURCE
  "ORRERY_REDIS_SERVER_PATH=\"${ORRERY_REDIS_SERVER}\"")
target_link_libraries(orrery_test_redis PRIVATE PkgConfig::HIREDIS)

support_library(orrery_test_scarcity scarcity.c)
target_include_directories(orrery_test_scarcity PRIVATE "${PROJECT_SOURCE_DIR}/engine")
target_link_libraries(orrery_test_scarcity PRIVATE orrery orrery_proto_json)
foreach(name malloc calloc realloc aligned_alloc strdup free wire_arena_allocate scratch_take_bytes
    scratch_take_zeroed_bytes scratch_grow)
  target_link_options(orrery_test_scarcity INTERFACE LINKER:--wrap=${name})
endforeach()
