cmake_minimum_required(VERSION 3.21)
project(orrery VERSION 0.1.0 DESCRIPTION "An authoritative physics server" LANGUAGES C)

include(engine/cmake/OrreryTarget.cmake)
include(cmake/CheckDependencies.cmake)
include(cmake/NodePackages.cmake)

option(BUILD_TESTING "Build the tests and the benchmark" ON)
orrery_check_dependencies()

add_subdirectory(engine)
add_subdirectory(proto)
add_subdirectory(proto/token)
add_subdirectory(server)
add_subdirectory(clients)
include(cmake/Page.cmake)
include(cmake/Package.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
