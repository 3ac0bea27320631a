find_package(Catch2 REQUIRED)
find_package(Qt6 REQUIRED COMPONENTS Test)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(perfscope_test_support OBJECT ${support_sources})
target_link_libraries(perfscope_test_support PUBLIC perfscope_core Catch2::Catch2)
group_by_folder(perfscope_test_support)
set_source_files_properties(support/catch_runner.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                                                                COMPILE_OPTIONS -O0)

# One program for each folder. Its tests find the sources and the built perfscope through the
# environment, which keeps paths out of the compiler's cache keys.
function(add_test_program folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE perfscope_test_support perfscope_core ${ARGN})
  group_by_folder(${folder}_tests)
  # Optimising the tests themselves would take longer than it saves.
  target_compile_options(${folder}_tests PRIVATE -O0)
  add_test(NAME ${folder} COMMAND ${folder}_tests)
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT
    "QT_QPA_PLATFORM=offscreen;PERFSCOPE_SOURCES=${PROJECT_SOURCE_DIR};PERFSCOPE_PROGRAM=$<TARGET_FILE:perfscope>")
endfunction()

add_test_program(core)
add_test_program(app)
add_test_program(ui perfscope_ui Qt6::Test)

file(GLOB sources CONFIGURE_DEPENDS bench/*.cpp ui/support/window_fixture.cpp)
add_executable(perfscope_bench ${sources})
target_link_libraries(perfscope_bench PRIVATE perfscope_test_support perfscope_core perfscope_ui Qt6::Test)
group_by_folder(perfscope_bench)

# Every build compiles the fuzz targets; only the one with AddressSanitizer can link and run them.
file(GLOB sources CONFIGURE_DEPENDS fuzz/*.cpp)
add_library(perfscope_fuzz_targets OBJECT ${sources})
target_link_libraries(perfscope_fuzz_targets PUBLIC perfscope_test_support)
group_by_folder(perfscope_fuzz_targets)
if(PERFSCOPE_SANITIZE STREQUAL address)
  target_compile_options(perfscope_core PRIVATE -fsanitize=fuzzer-no-link)
  add_executable(perfscope_fuzz)
  target_link_libraries(perfscope_fuzz PRIVATE perfscope_fuzz_targets perfscope_test_support perfscope_core)
  target_link_options(perfscope_fuzz PRIVATE -fsanitize=fuzzer)
  file(GLOB folders CONFIGURE_DEPENDS fuzz/regressions/*)
  foreach(folder IN LISTS folders)
    cmake_path(GET folder FILENAME target)
    add_test(NAME fuzz_${target} COMMAND perfscope_fuzz --target=${target} -runs=0 ${folder})
  endforeach()
endif()
