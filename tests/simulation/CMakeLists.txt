# The seeded simulation of the whole server, and copies of it with a bug planted in each.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(simulation OBJECT ${sources})
orrery_target(simulation)
target_include_directories(simulation SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
target_link_libraries(simulation PUBLIC orrery_server orrery_test_talker orrery_proto_json
  PkgConfig::SQLITE PkgConfig::CMOCKA m)
set(witnessed hosted_room_open room_fork room_take_turn tape_id_make world_apply world_destroy
  world_request_apply)
foreach(name ${witnessed} malloc calloc realloc aligned_alloc strdup strndup free)
  target_link_options(simulation INTERFACE LINKER:--wrap=${name})
endforeach()

add_executable(orrery-simulation)
target_link_libraries(orrery-simulation PRIVATE simulation)
add_test(NAME simulation COMMAND orrery-simulation)
set_tests_properties(simulation PROPERTIES TIMEOUT 300)

# A sanitizer would only make these slower to link, or see a bug before the check does.
if(NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
  include("${CMAKE_CURRENT_LIST_DIR}/planted_bugs.cmake")
endif()
