# A Debian package of all that is installed.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The Orrery project")
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "The server, the orrery command, and the engine's and the client's libraries with their headers.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# orrery-gltf does not start without the first. The second is for programs on the client library's
# libuv transport.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "nodejs (>= ${ORRERY_OLDEST_NODE})")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libuv1-dev)
include(CPack)
