file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h ${PROJECT_SOURCE_DIR}/resources/*.qrc)
add_library(perfscope_ui OBJECT ${sources})
set_target_properties(perfscope_ui PROPERTIES AUTOMOC ON AUTORCC ON LINKER_LANGUAGE CXX)
# Without this, moc does not run again when a header is added.
set_property(TARGET perfscope_ui PROPERTY AUTOGEN_TARGET_DEPENDS ${sources})
# oneTBB has members named `emit`, so Qt's keywords are spelled Q_EMIT and Q_SIGNALS.
target_compile_definitions(perfscope_ui PUBLIC QT_NO_KEYWORDS)
target_link_libraries(perfscope_ui PUBLIC
  perfscope_core Qt6::Widgets Qt6::Svg Qt6::DBus QCustomPlotQt6::QCustomPlotQt6)
group_by_folder(perfscope_ui)
# The loops that matter are in core and in Qt; more than this only doubles the time to build.
target_compile_options(perfscope_ui PRIVATE $<$<CONFIG:Release>:-O1>)
