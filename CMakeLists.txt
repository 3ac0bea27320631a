cmake_minimum_required(VERSION 4.4)
project(perfscope VERSION 0.1.0 DESCRIPTION "A viewer for Linux perf.data" LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "perfscope needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is GCC "
                      "${CMAKE_CXX_COMPILER_VERSION}. Set CXX, and configure a new build folder.")
endif()

option(BUILD_TESTING "Build the tests" ON)
option(PERFSCOPE_WERROR "Treat compiler warnings as errors" OFF)
set(PERFSCOPE_SANITIZE "" CACHE STRING "With Clang: address (with UBSan and libFuzzer) or thread")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Designated initializers leave members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -fno-semantic-interposition
                    $<$<BOOL:${PERFSCOPE_WERROR}>:-Werror>)
# Debian's Abseil includes <ciso646>, which has a #warning, and forgets <cstdint>.
add_compile_options(-Wno-cpp "SHELL:-include cstdint")
# These misfire inside the standard library and Abseil when GCC optimises.
add_compile_options("$<$<AND:$<CXX_COMPILER_ID:GNU>,$<CONFIG:Release,RelWithDebInfo>>:-Wno-maybe-uninitialized;-Wno-free-nonheap-object>")
# A unity build includes .cpp files, whose anonymous types GCC then takes for a header's.
add_compile_options($<$<AND:$<CXX_COMPILER_ID:GNU>,$<BOOL:${CMAKE_UNITY_BUILD}>>:-Wno-subobject-linkage>)
add_link_options(-Wl,--as-needed)

if(PERFSCOPE_SANITIZE STREQUAL address)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
elseif(PERFSCOPE_SANITIZE STREQUAL thread)
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
endif()

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
find_package(TBB REQUIRED)
find_package(absl REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Svg PrintSupport DBus)
find_package(QCustomPlotQt6 REQUIRED)

# With CMAKE_UNITY_BUILD, which makes a cold build several times quicker, a folder is one unit.
# Where subfolders are small, they join their parent.
function(group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(REGEX REPLACE "^(core/symbols|ui/models|tests/core|tests/ui)/.*" "\\1" folder ${folder})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

add_subdirectory(core)
add_subdirectory(ui)
add_subdirectory(app)
add_subdirectory(packaging)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
