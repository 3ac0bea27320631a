find_package(Catch2 REQUIRED)
find_package(Qt6 REQUIRED COMPONENTS Test)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(perfscope_test_support OBJECT ${support_sources})
target_link_libraries(perfscope_test_support PUBLIC perfscope_core Catch2::Catch2)
group_by_folder(perfscope_test_support)
set_source_files_properties(support/catch_runner.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# One program for each folder. Its tests find the sources and the built perfscope through the
# environment, which keeps paths out of the compiler's cache keys.
function(add_test_program folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE perfscope_test_support perfscope_core ${ARGN})
  group_by_folder(${folder}_tests)
  add_test(NAME ${folder} COMMAND ${folder}_tests)
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT
    "QT_QPA_PLATFORM=offscreen;PERFSCOPE_SOURCES=${PROJECT_SOURCE_DIR};PERFSCOPE_PROGRAM=$<TARGET_FILE:perfscope>")
endfunction()

add_test_program(core)
add_test_program(app)
add_test_program(ui perfscope_ui Qt6::Test)
