# A user's project: builds one SOURCE against the installed PACKAGE and its TARGET.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES C)
if(SOURCE MATCHES "\\.cpp$")
  enable_language(CXX)
endif()

find_package(${PACKAGE} 0.1 CONFIG REQUIRED)
add_executable(example "${SOURCE}")
target_link_libraries(example PRIVATE ${TARGET})

if(PACKAGE STREQUAL "orrery-client")
  # The example runs a libuv loop of its own.
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(LIBUV REQUIRED IMPORTED_TARGET libuv)
  target_link_libraries(example PRIVATE PkgConfig::LIBUV)
endif()
