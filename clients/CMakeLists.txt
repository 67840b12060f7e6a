# The clients. They depend on proto, and never on the engine or the server.
find_package(PkgConfig REQUIRED)
pkg_check_modules(CLIENT_LIBUV REQUIRED IMPORTED_TARGET GLOBAL libuv)

add_subdirectory(c)
add_subdirectory(cli)

orrery_find_node_packages(has_node)
if(has_node)
  add_subdirectory(gltf)
  add_subdirectory(web)
endif()
