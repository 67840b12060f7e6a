find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# All that the tsan preset needs.
add_custom_target(threaded_tests)

# orrery_test(NAME SOURCES file... [LIBRARIES target...] [LABELS label...]): one cmocka program.
function(orrery_test name)
  cmake_parse_arguments(PARSE_ARGV 1 TEST "" "" "SOURCES;LIBRARIES;LABELS")
  add_executable(test_${name} ${TEST_SOURCES})
  orrery_target(test_${name})
  target_include_directories(test_${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(test_${name} PRIVATE ${TEST_LIBRARIES} PkgConfig::CMOCKA m)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES LABELS "${TEST_LABELS}" TIMEOUT 300)
  if(TEST_LABELS MATCHES "threads|e2e")
    add_dependencies(threaded_tests test_${name})
  endif()
endfunction()

# test_topics(VARIABLE [BUT topic...]): the TOPIC of each TOPIC_test.c beside the calling file.
function(test_topics variable)
  cmake_parse_arguments(PARSE_ARGV 1 TOPICS "" "" "BUT")
  file(GLOB topics CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *_test.c)
  list(TRANSFORM topics REPLACE "_test\\.c$" "")
  list(REMOVE_ITEM topics ${TOPICS_BUT})
  set(${variable} ${topics} PARENT_SCOPE)
endfunction()

add_subdirectory(support)
add_subdirectory(unit/proto)
add_subdirectory(unit/server)
add_subdirectory(unit/clients)
add_subdirectory(e2e)
add_subdirectory(install)
add_subdirectory(bench)
add_subdirectory(physics)
add_subdirectory(reference)
add_subdirectory(unit/engine)
