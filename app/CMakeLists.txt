file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(perfscope ${sources})
set_target_properties(perfscope PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(perfscope PRIVATE perfscope_core perfscope_ui CLI11::CLI11)
set_source_files_properties(arguments.cpp window_command.cpp PROPERTIES
  COMPILE_DEFINITIONS PERFSCOPE_VERSION="${PROJECT_VERSION}")
group_by_folder(perfscope)
# The window looks for the demos in ../share/perfscope, and then beside the program.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/resources/demos ${PROJECT_BINARY_DIR}/demos SYMBOLIC)
target_compile_options(perfscope PRIVATE $<$<CONFIG:Release>:-O1>)
