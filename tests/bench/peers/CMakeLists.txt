# Each peer is a shared library that orrery-bench loads, so that its flags touch nothing else.
enable_language(CXX)

function(add_peer name)
  add_library(bench_${name} MODULE ${name}.cpp)
  orrery_target(bench_${name})
  set_target_properties(bench_${name} PROPERTIES
    CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON CXX_VISIBILITY_PRESET hidden)
  target_include_directories(bench_${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(bench_${name} PRIVATE ${ARGN})
  set(peer_targets ${peer_targets} bench_${name} PARENT_SCOPE)
endfunction()

pkg_check_modules(BULLET QUIET IMPORTED_TARGET bullet)
if(BULLET_FOUND)
  add_peer(bullet PkgConfig::BULLET)
  orrery_test(bullet_queries SOURCES bullet_queries_test.cpp LIBRARIES orrery PkgConfig::BULLET)
  set_target_properties(test_bullet_queries PROPERTIES CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON)
else()
  message(STATUS "Leaving Bullet out of the benchmark: install libbullet-dev")
endif()

pkg_check_modules(BOX2D QUIET IMPORTED_TARGET box2d)
if(BOX2D_FOUND)
  add_peer(box2d PkgConfig::BOX2D)
else()
  message(STATUS "Leaving Box2D out of the benchmark: install libbox2d-dev")
endif()

find_package(Jolt CONFIG QUIET)
if(Jolt_FOUND)
  # conda-forge's library is a Distribution build, but its package would turn on the profiler and
  # the debug renderer by our build type, and those change the layout of its classes.
  get_target_property(definitions Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
  list(FILTER definitions INCLUDE REGEX "^JPH_[A-Z0-9_]+$")
  set_target_properties(Jolt::Jolt PROPERTIES INTERFACE_COMPILE_DEFINITIONS "${definitions};NDEBUG")
  add_peer(jolt Jolt::Jolt)
  target_compile_options(bench_jolt PRIVATE -fno-rtti)
else()
  message(STATUS "Leaving Jolt out of the benchmark: set Jolt_ROOT to conda-forge's jolt-physics")
endif()

set(peer_targets ${peer_targets} PARENT_SCOPE)
