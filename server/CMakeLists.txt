# orrery-server, in layers. Each target links only those above it, and the engine is linked in.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(LIBUV REQUIRED IMPORTED_TARGET libuv>=1.44)
pkg_check_modules(LIBCRYPTO REQUIRED IMPORTED_TARGET GLOBAL libcrypto)
find_library(HTTP_PARSER_LIBRARY http_parser REQUIRED)
find_library(WSLAY_LIBRARY wslay REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

function(server_library target)
  add_library(${target} STATIC ${ARGN})
  orrery_target(${target})
  target_include_directories(${target} PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
endfunction()

# The deterministic core of a room.
file(GLOB world_sources CONFIGURE_DEPENDS world/*.c)
server_library(orrery_world ${world_sources})
target_include_directories(orrery_world SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
target_link_libraries(orrery_world PUBLIC orrery orrery_proto orrery_proto_storage orrery_token
  PRIVATE orrery_proto_json PkgConfig::JANSSON PkgConfig::LIBCRYPTO Threads::Threads m)

# The Lua script that referees a world.
pkg_check_modules(LUA REQUIRED IMPORTED_TARGET lua5.4)
file(GLOB rules_sources CONFIGURE_DEPENDS rules/*.c)
server_library(orrery_rules ${rules_sources})
target_compile_definitions(orrery_rules PRIVATE _DEFAULT_SOURCE)
target_include_directories(orrery_rules SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
target_link_libraries(orrery_rules PUBLIC orrery_world
  PRIVATE orrery_proto_json PkgConfig::LUA PkgConfig::JANSSON m)

# Each JSON file in scenes/ becomes a built-in room of the same name, with the Lua file of that name.
file(GLOB scene_files CONFIGURE_DEPENDS scenes/*.json scenes/*.lua)
set(embedded_scenes "${CMAKE_CURRENT_BINARY_DIR}/generated/builtin_scenes.c")
add_custom_command(OUTPUT "${embedded_scenes}"
  COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${embedded_scenes}" "-DSCENES=${scene_files}"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/scenes/embed.cmake"
  DEPENDS ${scene_files} scenes/embed.cmake
  COMMENT "Embedding the built-in scenes"
  VERBATIM)

# Scene files, the built-in scenes and `simulate`.
server_library(orrery_scenes scenes/scene_load.c simulate.c "${embedded_scenes}")
target_link_libraries(orrery_scenes PUBLIC orrery_rules PRIVATE orrery_proto_json)

# All that rooms need of storage.
server_library(orrery_tape_id store/tape_id.c)
target_compile_definitions(orrery_tape_id PRIVATE _GNU_SOURCE)
target_link_libraries(orrery_tape_id PUBLIC orrery_proto)

# Rooms: no sockets, clock or files, and so no libuv.
file(GLOB room_sources CONFIGURE_DEPENDS room/*.c)
server_library(orrery_room ${room_sources})
target_include_directories(orrery_room SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
target_link_libraries(orrery_room PUBLIC orrery_rules orrery_tape_id)

# The scheduler and its threads. They know nothing of rooms.
server_library(orrery_workers workers/pool.c workers/relief.c workers/schedule.c
  workers/scratch_space.c workers/task_batch.c workers/time_slice.c)
target_link_libraries(orrery_workers PUBLIC orrery PkgConfig::LIBUV Threads::Threads)
# libuv's header needs POSIX, which strict C17 hides.
target_compile_definitions(orrery_workers PUBLIC _DEFAULT_SOURCE)

# Storage: its interface, and the back end on SQLite. It knows nothing of what pieces hold.
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET GLOBAL sqlite3>=3.37)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
file(GLOB store_sources CONFIGURE_DEPENDS store/*.c)
list(FILTER store_sources EXCLUDE REGEX "/tape_id\\.c$")
server_library(orrery_store ${store_sources})
target_compile_definitions(orrery_store PRIVATE _GNU_SOURCE)
target_include_directories(orrery_store SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
target_link_libraries(orrery_store PUBLIC orrery_tape_id
  PRIVATE PkgConfig::SQLITE PkgConfig::ZSTD PkgConfig::LIBCRYPTO Threads::Threads)

# The cluster on Redis: the registry and the store. It knows nothing of the hub.
pkg_check_modules(HIREDIS REQUIRED IMPORTED_TARGET GLOBAL hiredis)
file(GLOB redis_scripts CONFIGURE_DEPENDS cluster/scripts/*.lua)
set(embedded_scripts "${CMAKE_CURRENT_BINARY_DIR}/generated/redis_scripts.c")
add_custom_command(OUTPUT "${embedded_scripts}"
  COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${embedded_scripts}" "-DSCRIPTS=${redis_scripts}"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/cluster/embed.cmake"
  DEPENDS ${redis_scripts} cluster/embed.cmake
  COMMENT "Embedding the scripts for Redis"
  VERBATIM)
file(GLOB cluster_sources CONFIGURE_DEPENDS cluster/*.c)
server_library(orrery_cluster log.c ${cluster_sources} "${embedded_scripts}")
target_compile_definitions(orrery_cluster PRIVATE _GNU_SOURCE)
target_include_directories(orrery_cluster SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
target_link_libraries(orrery_cluster PUBLIC orrery_store PkgConfig::LIBUV
  PRIVATE PkgConfig::HIREDIS PkgConfig::LIBCRYPTO Threads::Threads)

# All but `main`, for the tests.
file(GLOB net_sources CONFIGURE_DEPENDS net/*/*.c)
server_library(orrery_server archive.c arguments.c cores.c descriptors.c flags.c log_queue.c
  machine.c node.c options.c restore.c serve.c stock.c verify.c ${net_sources})
target_link_libraries(orrery_server PUBLIC orrery_room orrery_scenes orrery_store orrery_workers
  orrery_cluster PRIVATE orrery_page orrery_proto_json PkgConfig::LIBCRYPTO
  "${HTTP_PARSER_LIBRARY}" "${WSLAY_LIBRARY}")
target_include_directories(orrery_server SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
target_compile_definitions(orrery_server PUBLIC "ORRERY_VERSION=\"${PROJECT_VERSION}\"")

# A relay is a client of its origin. Only the program links that library's objects.
file(GLOB relay_sources CONFIGURE_DEPENDS relay/*.c)
target_sources(orrery_server PRIVATE ${relay_sources})
set_source_files_properties(${relay_sources} PROPERTIES INCLUDE_DIRECTORIES
  "${PROJECT_SOURCE_DIR}/clients/c/include;${PROJECT_SOURCE_DIR}/clients/c/internal")

add_executable(orrery-server main.c)
orrery_target(orrery-server)
target_link_libraries(orrery-server PRIVATE orrery_server orrery_client_objects)
install(TARGETS orrery-server)
