# `cmake --install`, the CMake package, and CPack's .deb and tarball. A game that embeds Deadeye
# installs none of it.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/deadeye")
set(header_dir "${CMAKE_INSTALL_INCLUDEDIR}/deadeye")

# Each component has a file of its own, so that finding the core never looks for gRPC.
if(NOT DEADEYE_STANDALONE)
  install(TARGETS deadeye_core EXPORT deadeye-core)
  install(EXPORT deadeye-core NAMESPACE deadeye:: DESTINATION "${package_dir}")
  install(DIRECTORY core/include/ TYPE INCLUDE)
endif()

if(TARGET deadeye::c)
  install(TARGETS deadeye_c EXPORT deadeye-c)
  install(EXPORT deadeye-c NAMESPACE deadeye:: DESTINATION "${package_dir}")
  install(DIRECTORY client/c/include/ TYPE INCLUDE)
  install(FILES "${PROJECT_BINARY_DIR}/lib/NOTICES.txt" DESTINATION "${CMAKE_INSTALL_DOCDIR}")
  file(RELATIVE_PATH pc_to_prefix "/${CMAKE_INSTALL_LIBDIR}/pkgconfig" /)
  configure_file(client/c/deadeye.pc.in package/deadeye.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/package/deadeye.pc"
    DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endif()

if(DEADEYE_SERVICE)
  set_target_properties(deadeye_proto PROPERTIES EXPORT_NAME proto)
  install(TARGETS deadeye_client deadeye_proto EXPORT deadeye-client
    INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  install(EXPORT deadeye-client NAMESPACE deadeye:: DESTINATION "${package_dir}")
  install(DIRECTORY client/cpp/include/ TYPE INCLUDE)
  install(DIRECTORY "${PROJECT_BINARY_DIR}/generated/deadeye/v1" DESTINATION "${header_dir}"
    FILES_MATCHING PATTERN "*.pb.h" PATTERN "*.grpc.pb.h" EXCLUDE)
  # Beside Protobuf's own, where protoc looks for imports.
  install(DIRECTORY proto/deadeye/v1 DESTINATION "${header_dir}")

  # Libraries outside the system's folders, such as conda's, must be found after installing too.
  set_target_properties(deadeye-server deadeye_cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS deadeye-server deadeye_cli)
endif()

# Every release keeps the API of those before it.
write_basic_package_version_file(package/deadeye-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/deadeye-config.cmake "${PROJECT_BINARY_DIR}/package/deadeye-config-version.cmake"
  DESTINATION "${package_dir}")
install(FILES README.md DESTINATION "${CMAKE_INSTALL_DOCDIR}" OPTIONAL)
install(DIRECTORY docs DESTINATION "${CMAKE_INSTALL_DOCDIR}" OPTIONAL)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The Deadeye authors")
set(CPACK_PACKAGE_DESCRIPTION
  "A ballistic solver for games: a gRPC and HTTP server, a command line and C++ libraries.")
set(CPACK_PACKAGE_FILE_NAME
  "deadeye-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Only for building against the libraries.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "libabsl-dev, libhwy-dev, libgrpc++-dev, libprotobuf-dev, protobuf-compiler-grpc")
include(CPack)
