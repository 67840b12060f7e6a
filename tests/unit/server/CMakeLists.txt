# The world on its own; the server's logic, on a fake clock and a fake network; and its worker pool
# on real threads.
add_library(world_fixture OBJECT world_fixture.c)
orrery_target(world_fixture)
target_include_directories(world_fixture PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(world_fixture PUBLIC orrery_scenes orrery_proto_json PkgConfig::CMOCKA)

add_library(server_rig OBJECT rig.c)
orrery_target(server_rig)
target_link_libraries(server_rig PUBLIC orrery_server orrery_test_talker PkgConfig::CMOCKA)

set(threaded log pool store)
test_topics(topics)
foreach(topic ${topics})
  if(topic MATCHES "^(world_|tape$|tape_crash$|verify$)")
    orrery_test(${topic} SOURCES ${topic}_test.c LIBRARIES world_fixture LABELS unit)
  elseif(topic IN_LIST threaded)
    orrery_test(server_${topic} SOURCES ${topic}_test.c LIBRARIES orrery_server LABELS unit threads)
  else()
    orrery_test(server_${topic} SOURCES ${topic}_test.c LIBRARIES server_rig LABELS unit)
  endif()
endforeach()

target_link_libraries(test_world_files PRIVATE PkgConfig::JANSSON)
target_compile_definitions(test_world_files PRIVATE MANUAL_DIR="${PROJECT_SOURCE_DIR}/docs")
target_link_libraries(test_world_planar_rooms PRIVATE PkgConfig::JANSSON)
target_compile_definitions(test_world_planar_rooms PRIVATE
  TABLE_SCENE="${CMAKE_CURRENT_SOURCE_DIR}/table.json")
target_sources(test_server_http PRIVATE fake_channel.c)
target_sources(test_server_durability PRIVATE fake_store.c)
target_link_options(test_server_diagnosis PRIVATE LINKER:--wrap=world_diagnosis)
target_compile_definitions(test_server_options PRIVATE
  SERVER_MANUAL="${PROJECT_SOURCE_DIR}/docs/server.md")
target_include_directories(test_world_level_rooms PRIVATE "${PROJECT_SOURCE_DIR}/engine")

add_library(checkpoint_tools OBJECT checkpoints.c churn.c)
orrery_target(checkpoint_tools)
target_include_directories(checkpoint_tools PRIVATE
  "${PROJECT_SOURCE_DIR}/tests" "${PROJECT_SOURCE_DIR}/engine")
target_link_libraries(checkpoint_tools PUBLIC world_fixture)
foreach(topic checkpoint damage)
  target_link_libraries(test_world_${topic} PRIVATE checkpoint_tools)
endforeach()
target_sources(test_world_frames PRIVATE screening.c)
target_link_libraries(test_world_frames PRIVATE checkpoint_tools orrery_room orrery_test_talker)
target_compile_definitions(test_world_checkpoint PRIVATE
  ORRERY_SAMPLES_DIR="${CMAKE_CURRENT_SOURCE_DIR}/samples")

add_library(taped_room OBJECT memory_tape.c taped_room.c)
orrery_target(taped_room)
target_include_directories(taped_room PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(taped_room PUBLIC orrery_room world_fixture)
foreach(topic tape tape_crash verify)
  target_link_libraries(test_${topic} PRIVATE checkpoint_tools taped_room)
endforeach()
target_link_libraries(test_verify PRIVATE orrery_server)
target_compile_definitions(test_verify PRIVATE _XOPEN_SOURCE=700)

add_library(far_player OBJECT far_player.c)
orrery_target(far_player)
target_link_libraries(far_player PUBLIC server_rig orrery::client)
foreach(topic prediction time)
  target_link_libraries(test_server_${topic} PRIVATE far_player)
endforeach()
