# find_package(orrery-client) defines orrery::client.
include("${CMAKE_CURRENT_LIST_DIR}/orrery-client-targets.cmake")
