# The static library, the installed tree, and how CMake, pkg-config and CPack describe it.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# A linker takes from an archive only the members that something refers to, and nothing refers to an
# op. Joined into one member, they all come along with any use of the library.
get_property(layers GLOBAL PROPERTY scull_layers)
list(APPEND layers scull_proto)
list(TRANSFORM layers REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
get_property(dependencies GLOBAL PROPERTY scull_dependencies)
list(FILTER dependencies EXCLUDE REGEX "^scull_")
if(WIN32)
  # Objects cannot be joined here, so the linker is told to take all. Only tests use it.
  add_library(scull_archive STATIC EXCLUDE_FROM_ALL ${objects})
  set_target_properties(scull_archive PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(scull_archive PRIVATE ${dependencies} protobuf::libprotobuf)
  add_library(scull_static INTERFACE)
  target_link_libraries(scull_static INTERFACE $<LINK_LIBRARY:WHOLE_ARCHIVE,scull_archive>)
else()
  add_custom_command(OUTPUT scull_whole.o
    COMMAND ${CMAKE_LINKER} -r -o scull_whole.o ${objects}
    DEPENDS ${layers} ${objects} COMMAND_EXPAND_LISTS)
  add_library(scull_static STATIC ${CMAKE_CURRENT_BINARY_DIR}/scull_whole.o)
  set_target_properties(scull_static PROPERTIES OUTPUT_NAME scull LINKER_LANGUAGE CXX)
  target_link_libraries(scull_static PRIVATE ${dependencies} protobuf::libprotobuf)
endif()

# Paddle-Lite's applications also name these, and some put lite/api/ in front.
set(lite_headers ${PROJECT_BINARY_DIR}/include/scull/lite)
foreach(name use_ops use_kernels use_passes lite_factory_helper)
  file(CONFIGURE OUTPUT ${lite_headers}/paddle_${name}.h CONTENT "#include \"scull/lite/paddle_place.h\"\n")
endforeach()
foreach(name api place use_ops use_kernels use_passes lite_factory_helper)
  file(CONFIGURE OUTPUT ${lite_headers}/lite/api/paddle_${name}.h
       CONTENT "#include \"scull/lite/paddle_${name}.h\"\n")
endforeach()

# scull::c and scull::lite are the same library, without the demand for C++20.
foreach(linkage "" _static)
  target_include_directories(scull${linkage} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_compile_features(scull${linkage} INTERFACE cxx_std_20)
  foreach(door c lite)
    add_library(scull_${door}${linkage} INTERFACE)
    add_library(scull::${door}${linkage} ALIAS scull_${door}${linkage})
    set_target_properties(scull_${door}${linkage} PROPERTIES EXPORT_NAME ${door}${linkage})
    target_link_libraries(scull_${door}${linkage} INTERFACE $<LINK_ONLY:scull${linkage}>)
    target_include_directories(scull_${door}${linkage} INTERFACE
      $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  endforeach()
  target_include_directories(scull_lite${linkage} INTERFACE
    $<BUILD_INTERFACE:${lite_headers}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/scull/lite>)
  if(WIN32 AND linkage)
    continue()
  endif()
  install(TARGETS scull${linkage} scull_c${linkage} scull_lite${linkage} EXPORT scull${linkage}-targets)
  install(EXPORT scull${linkage}-targets NAMESPACE scull:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/scull)
endforeach()

install(TARGETS scull_extension EXPORT scull-targets)
add_subdirectory(inference)

if(SCULL_CUDA)
  set_target_properties(scull_device_cuda PROPERTIES INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
  # It takes minutes to compile, so `make demo` leaves it out.
  install(TARGETS scull_device_cuda EXPORT scull_cuda-targets OPTIONAL)
  install(EXPORT scull_cuda-targets NAMESPACE scull:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/scull)
  install(CODE [[if(NOT EXISTS "$<TARGET_FILE:scull_device_cuda>")
    message(STATUS "Left out: the CUDA back end, which `make build` compiles")
  endif()]])
endif()

install(DIRECTORY ${PROJECT_BINARY_DIR}/include/scull TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/NOTICE TYPE DOC)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(scull_cli PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
install(TARGETS scull_cli)
# Whoever has built the command can install.
add_dependencies(scull_cli scull_static scull_inference scull_inference_static paddle_inference_c)

write_basic_package_version_file(scull-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES scull-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/scull-config-version.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/scull)

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
# What a static link needs is looked up now. Named in Requires.private, these packages would have to
# be installed even to use the shared library.
list(FILTER dependencies INCLUDE REGEX "^absl::")
list(REMOVE_DUPLICATES dependencies)
string(REPLACE "absl::" "absl_" abseil_packages "${dependencies}")
find_package(PkgConfig REQUIRED)
execute_process(
  COMMAND ${PKG_CONFIG_EXECUTABLE} --static --libs protobuf libhwy libjpeg spdlog ${abseil_packages}
  OUTPUT_VARIABLE static_flags OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
foreach(package scull scull-lite scull-inference scull-inference-c scull-extension)
  configure_file(${package}.pc.in ${package}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${package}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

if(WIN32)
  set(CPACK_GENERATOR ZIP)
else()
  set(CPACK_GENERATOR TGZ)
endif()
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "Scull's maintainers")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
include(CPack)
