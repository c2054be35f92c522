find_package(CLI11 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(archive REQUIRED IMPORTED_TARGET libarchive)

file(GLOB sources CONFIGURE_DEPENDS *.cc pictures/*.cc settings/*.cc)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cc)
add_executable(scull_cli main.cc ${PROJECT_SOURCE_DIR}/framework/os/command/${scull_system}.cc)
scull_add_batches(scull_cli 8 ${sources})
set_target_properties(scull_cli PROPERTIES OUTPUT_NAME scull)
target_compile_options(scull_cli PRIVATE $<$<CONFIG:Release>:-Os>)
target_link_libraries(scull_cli PRIVATE
  scull scull_options CLI11::CLI11 absl::strings absl::str_format simdjson::simdjson ZLIB::ZLIB
  Threads::Threads $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
# CLI11 is slow to optimise, and runs once.
set_source_files_properties(main.cc PROPERTIES COMPILE_OPTIONS -O0)

# The shared libarchive brings libxml2 and 30 MB of ICU, for a format that the command does not read.
find_library(SCULL_STATIC_ARCHIVE libarchive.a HINTS ${archive_LIBDIR})
if(WIN32)
  find_package(LibArchive REQUIRED)
  target_link_libraries(scull_cli PRIVATE LibArchive::LibArchive ${archive_STATIC_LDFLAGS})
  if(SCULL_STATIC_ARCHIVE)
    target_compile_definitions(scull_cli PRIVATE LIBARCHIVE_STATIC)
  endif()
elseif(SCULL_STATIC_ARCHIVE)
  list(REMOVE_ITEM archive_STATIC_LIBRARIES archive acl lz4 xml2)
  target_include_directories(scull_cli SYSTEM PRIVATE ${archive_INCLUDE_DIRS})
  target_link_libraries(scull_cli PRIVATE ${SCULL_STATIC_ARCHIVE} ${archive_STATIC_LIBRARIES})
  target_link_options(scull_cli PRIVATE LINKER:--as-needed)
else()
  target_link_libraries(scull_cli PRIVATE PkgConfig::archive)
endif()

# The wheel has a reader of its own, in api/python/scull/bin/. Windows has none.
if(NOT SKBUILD AND NOT WIN32)
  pkg_check_modules(vips REQUIRED IMPORTED_TARGET vips-cpp>=8.12)
  add_executable(scull-read-picture read_picture/main.cc)
  target_link_libraries(scull-read-picture PRIVATE scull_options PkgConfig::vips)
  add_dependencies(scull_cli scull-read-picture)
  install(TARGETS scull-read-picture)
endif()
