# liborrery-client. It is installed as a shared library only: an archive would put the generated
# protobuf-c symbols into every program that links it.
include(CMakePackageConfigHelpers)

# Our own programs link this, so that they run wherever they are copied.
file(GLOB client_sources CONFIGURE_DEPENDS *.c)
add_library(orrery_client_objects OBJECT ${client_sources})
orrery_target(orrery_client_objects)
target_compile_definitions(orrery_client_objects PRIVATE
  _POSIX_C_SOURCE=200809L ORRERY_VERSION="${PROJECT_VERSION}")
target_include_directories(orrery_client_objects PUBLIC include)
target_link_libraries(orrery_client_objects PRIVATE orrery_proto_json PkgConfig::CLIENT_LIBUV m)

add_library(orrery_client SHARED)
add_library(orrery::client ALIAS orrery_client)
orrery_target(orrery_client)
target_include_directories(orrery_client INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_link_libraries(orrery_client PRIVATE orrery_client_objects)
target_link_options(orrery_client PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(orrery_client PROPERTIES
  OUTPUT_NAME orrery-client EXPORT_NAME client
  VERSION "${PROJECT_VERSION}" SOVERSION "${PROJECT_VERSION_MAJOR}"
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")

foreach(example push_crate ball_bot)
  add_executable(orrery_${example} example/${example}.c)
  orrery_target(orrery_${example})
  target_compile_definitions(orrery_${example} PRIVATE _POSIX_C_SOURCE=200809L)
  target_link_libraries(orrery_${example} PRIVATE orrery::client PkgConfig::CLIENT_LIBUV)
endforeach()
target_link_libraries(orrery_ball_bot PRIVATE PkgConfig::JANSSON m)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/orrery-client")
install(TARGETS orrery_client EXPORT orrery-client INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT orrery-client NAMESPACE orrery:: FILE orrery-client-targets.cmake
  DESTINATION "${package_dir}")
write_basic_package_version_file(orrery-client-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/orrery-client-config.cmake
  "${CMAKE_CURRENT_BINARY_DIR}/orrery-client-config-version.cmake" DESTINATION "${package_dir}")

# Every path in the pkg-config file is relative to the file, so that the prefix can move.
file(RELATIVE_PATH pkgconfig_to_prefix "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
file(RELATIVE_PATH relative_libdir "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_LIBDIR}")
file(RELATIVE_PATH relative_includedir "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/orrery-client.pc.in orrery-client.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/orrery-client.pc"
  DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
