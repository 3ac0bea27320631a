pkg_check_modules(CORE_LIBRARIES REQUIRED IMPORTED_TARGET
                  libzstd libarchive libelf libdw libtraceevent libseccomp libxxhash capstone zlib)
find_library(IBERTY_LIBRARY iberty REQUIRED)

# An object library, because the linker would drop a self-registering file from an archive.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(perfscope_core OBJECT ${sources})
target_include_directories(perfscope_core PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(perfscope_core PUBLIC
  PkgConfig::CORE_LIBRARIES ${IBERTY_LIBRARY} ${CMAKE_DL_LIBS} TBB::tbb fmt::fmt
  absl::flat_hash_map absl::flat_hash_set absl::node_hash_map absl::inlined_vector absl::strings)
group_by_folder(perfscope_core)
if(PERFSCOPE_SANITIZE STREQUAL thread)
  set_source_files_properties(base/parallel.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
    COMPILE_OPTIONS "-fno-sanitize=thread;-DPERFSCOPE_THREAD_SANITIZER")
endif()
