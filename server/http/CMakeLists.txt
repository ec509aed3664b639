set(DEADEYE_PLAYGROUND "" CACHE FILEPATH
  "The single-file page to serve at /. Empty: client/web/dist/index.html, once it is built")
set(page "${DEADEYE_PLAYGROUND}")
if(NOT page)
  file(GLOB page CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/client/web/dist/index.html")
endif()
if(NOT page)
  set(page "${CMAKE_CURRENT_SOURCE_DIR}/no_playground.html")
endif()
if(NOT EXISTS "${page}")
  message(FATAL_ERROR "DEADEYE_PLAYGROUND: there is no file ${page}")
endif()
add_custom_command(
  OUTPUT playground_html.inc
  COMMAND "${CMAKE_COMMAND}" "-DINPUT=${page}" -DOUTPUT=playground_html.inc
    -P "${PROJECT_SOURCE_DIR}/cmake/EmbedBytes.cmake"
  DEPENDS "${page}"
  VERBATIM)

add_library(deadeye_http STATIC
  connection.cc cors.cc http_transport.cc openapi.cc playground.cc roster.cc routes.cc
  playground_html.inc)
deadeye_target(deadeye_http)
target_include_directories(deadeye_http SYSTEM
  PRIVATE "${CMAKE_CURRENT_BINARY_DIR}" "${RAPIDJSON_INCLUDE_DIR}")
target_compile_definitions(deadeye_http PRIVATE DEADEYE_VERSION="${PROJECT_VERSION}")
target_link_libraries(deadeye_http PUBLIC deadeye_runtime PRIVATE deadeye_net deadeye_proto)
