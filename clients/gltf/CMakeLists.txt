# orrery-gltf.
set(folder "${CMAKE_CURRENT_BINARY_DIR}")
if(CMAKE_RUNTIME_OUTPUT_DIRECTORY)
  set(folder "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
endif()
orrery_node_program(orrery_gltf "${CMAKE_CURRENT_SOURCE_DIR}/src/main.ts" "${folder}/orrery-gltf")
install(PROGRAMS "${folder}/orrery-gltf" TYPE BIN)

# The script holds these two packages, whose licences ask to go with it.
set(packages "${ORRERY_NPM_DIR}/node_modules")
install(FILES "${packages}/@gltf-transform/core/LICENSE.md" TYPE DOC RENAME gltf-transform.LICENSE)
install(FILES "${packages}/property-graph/LICENSE" TYPE DOC RENAME property-graph.LICENSE)
