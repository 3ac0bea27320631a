# What `cmake --install` puts in place, and the Debian package that `cpack` makes of it.

function(install_gzipped source destination)
  cmake_path(GET source FILENAME name)
  set(copy ${CMAKE_CURRENT_BINARY_DIR}/${name})
  configure_file(${source} ${copy} @ONLY)
  execute_process(COMMAND gzip -9 --no-name --force --keep ${copy} COMMAND_ERROR_IS_FATAL ANY)
  install(FILES ${copy}.gz DESTINATION ${destination} ${ARGN})
endfunction()

set(share ${CMAKE_INSTALL_DATADIR})
install(TARGETS perfscope)
install(DIRECTORY ../resources/demos DESTINATION ${share}/perfscope)
install(FILES ../resources/icons/perfscope.svg DESTINATION ${share}/icons/hicolor/scalable/apps)
install(FILES desktop/perfscope.desktop DESTINATION ${share}/applications)
install(FILES desktop/perfscope.xml DESTINATION ${share}/mime/packages)
install(FILES desktop/org.example.perfscope.metainfo.xml DESTINATION ${share}/metainfo)
install(FILES perfscope.bash DESTINATION ${share}/bash-completion/completions RENAME perfscope)
install_gzipped(perfscope.1 ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ../README.md ../CHANGELOG.md ../LICENSE TYPE DOC)
install(DIRECTORY ../docs TYPE DOC)

set(only_in_package COMPONENT debian EXCLUDE_FROM_ALL)
install_gzipped(debian/changelog ${CMAKE_INSTALL_DOCDIR} ${only_in_package})
install(FILES debian/copyright TYPE DOC ${only_in_package})
install(FILES debian/lintian-overrides DESTINATION ${share}/lintian/overrides RENAME perfscope
        ${only_in_package})

set(CPACK_GENERATOR DEB)
set(CPACK_COMPONENTS_ALL Unspecified debian)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PACKAGE_CONTACT "perfscope maintainers <maintainers@example.org>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "viewer for Linux perf.data")
set(CPACK_PACKAGE_DESCRIPTION_FILE ${CMAKE_CURRENT_SOURCE_DIR}/debian/description)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps cannot see what is loaded at run time: Qt's plugins, and libdebuginfod.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, qt6-svg-plugins | libqt6svg6 (<< 6.6)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "linux-perf | linux-tools-generic, libdebuginfod1, qt6-wayland")
include(CPack)
