# The SDK and the viewer, as the folder of files that orrery-server serves.
orrery_node_sources(web_sources clients/web/* proto/*.proto)
add_dependencies(web_sources gltf_sources) # For the tsconfig.base.json that they share.
set(lock "${ORRERY_NPM_DIR}/package-lock.json")

file(GLOB schema CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/proto/orrery/v1/*.proto" sdk/tools/*)
set(generated "${CMAKE_CURRENT_BINARY_DIR}/schema.stamp")
add_custom_command(OUTPUT "${generated}"
  COMMAND "${ORRERY_NPM}" run --silent generate --workspace web/sdk
  COMMAND "${CMAKE_COMMAND}" -E touch "${generated}"
  WORKING_DIRECTORY "${ORRERY_NPM_DIR}"
  DEPENDS web_sources ${schema} sdk/package.json "${lock}"
  COMMENT "Generating the SDK's schema code" VERBATIM)

set(page "${CMAKE_CURRENT_BINARY_DIR}/page")
add_custom_command(OUTPUT "${page}/orrery.js"
  COMMAND "${CMAKE_COMMAND}" -E rm -rf "${page}"
  COMMAND "${ORRERY_NODE}" web/bundle.js "${page}"
  WORKING_DIRECTORY "${ORRERY_NPM_DIR}"
  DEPENDS "${generated}" "$<TARGET_PROPERTY:web_sources,STAMP>" "${lock}"
  COMMENT "Bundling the viewer" VERBATIM)
add_custom_target(orrery_viewer ALL DEPENDS "${page}/orrery.js")
add_dependencies(orrery_viewer web_sources)
set_target_properties(orrery_viewer PROPERTIES FOLDER_TO_SERVE "${page}")

install(FILES "${page}/licenses.txt" TYPE DOC RENAME viewer.LICENSE)
# @bufbuild/protobuf names this licence and does not carry its text.
install(FILES /usr/share/common-licenses/Apache-2.0 TYPE DOC RENAME Apache-2.0.LICENSE OPTIONAL)
