# orrery-gltf.
set(folder "${CMAKE_CURRENT_BINARY_DIR}")
if(CMAKE_RUNTIME_OUTPUT_DIRECTORY)
  set(folder "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
endif()

# One script that needs only Node.
orrery_node_sources(gltf_sources clients/gltf/src/* clients/gltf/*.json clients/tsconfig.base.json)
add_custom_command(OUTPUT "${folder}/orrery-gltf"
  COMMAND "${ORRERY_NODE}" node_modules/esbuild/bin/esbuild gltf/src/main.ts
    --bundle --platform=node --target=node${ORRERY_OLDEST_NODE} --minify-whitespace
    --line-limit=200 --log-level=warning "--define:ORRERY_VERSION=\"${PROJECT_VERSION}\""
    "--outfile=${folder}/orrery-gltf"
  WORKING_DIRECTORY "${ORRERY_NPM_DIR}"
  DEPENDS gltf_sources "$<TARGET_PROPERTY:gltf_sources,STAMP>" "${ORRERY_NPM_DIR}/package-lock.json"
  COMMENT "Bundling orrery-gltf" VERBATIM)
add_custom_target(orrery_gltf ALL DEPENDS "${folder}/orrery-gltf")
set_target_properties(orrery_gltf PROPERTIES SCRIPT "${folder}/orrery-gltf")
install(PROGRAMS "${folder}/orrery-gltf" TYPE BIN)

# The script holds these two packages, whose licences ask to go with it.
set(packages "${ORRERY_NPM_DIR}/node_modules")
install(FILES "${packages}/@gltf-transform/core/LICENSE.md" TYPE DOC RENAME gltf-transform.LICENSE)
install(FILES "${packages}/property-graph/LICENSE" TYPE DOC RENAME property-graph.LICENSE)
