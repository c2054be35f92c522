# Paddle Inference's interfaces are libraries of their own. They export Paddle's names, which
# libscull must not: a host may use it beside the real Paddle.

file(GLOB sources CONFIGURE_DEPENDS *.cc)
file(GLOB c_sources CONFIGURE_DEPENDS c/*.cc)
add_library(scull_inference_objects OBJECT)
scull_add_batches(scull_inference_objects 8 ${sources})
add_library(scull_inference SHARED $<TARGET_OBJECTS:scull_inference_objects>)
add_library(scull_inference_static STATIC $<TARGET_OBJECTS:scull_inference_objects>)
add_library(paddle_inference_c SHARED $<TARGET_OBJECTS:scull_inference_objects>)
scull_add_batches(paddle_inference_c 8 ${c_sources})
foreach(target scull_inference_objects paddle_inference_c)
  target_link_libraries(${target} PRIVATE scull_options)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Os> $<$<CONFIG:Sanitize>:-O0>)
endforeach()

target_link_libraries(scull_inference PRIVATE scull)
target_link_libraries(scull_inference_static PRIVATE scull_static)
target_link_libraries(paddle_inference_c PRIVATE scull)

function(scull_export_only target map)
  if(MSVC)
    set_target_properties(${target} PROPERTIES WINDOWS_EXPORT_ALL_SYMBOLS ON)
    return()
  endif()
  target_link_options(${target} PRIVATE LINKER:--version-script=${map},--gc-sections
    $<$<BOOL:${MINGW}>:LINKER:--export-all-symbols>)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${map})
endfunction()
scull_export_only(scull_inference ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
scull_export_only(paddle_inference_c ${CMAKE_CURRENT_SOURCE_DIR}/c/exports.map)

set_target_properties(scull_inference PROPERTIES EXPORT_NAME inference INSTALL_RPATH $ORIGIN
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set_target_properties(scull_inference_static PROPERTIES EXPORT_NAME inference_static
  OUTPUT_NAME scull_inference$<$<BOOL:${MSVC}>:_static>)
# Its name has no version, because that is the name that the bindings load.
# It shares libscull with plug-ins and the GPU's back end, and finds it beside itself when copied.
set_target_properties(paddle_inference_c PROPERTIES EXPORT_NAME inference_c
  BUILD_RPATH $ORIGIN INSTALL_RPATH $ORIGIN)
add_library(scull::inference ALIAS scull_inference)
add_library(scull::inference_c ALIAS paddle_inference_c)

# All the headers go to one folder, where they are also found under the paths that programs use.
set(folder ${PROJECT_BINARY_DIR}/include/scull/inference)
file(MAKE_DIRECTORY ${folder})
file(GLOB headers CONFIGURE_DEPENDS paddle_*.h c/pd_*.h)
foreach(header ${headers})
  configure_file(${header} ${folder}/ COPYONLY)
endforeach()

function(scull_alias_header path header)
  cmake_path(GET path PARENT_PATH parent)
  file(RELATIVE_PATH relative ${folder}/${parent} ${folder}/${header})
  file(CONFIGURE OUTPUT ${folder}/${path} CONTENT "#include \"${relative}\"\n")
endfunction()
foreach(name inference_api api analysis_config infer_declare pass_builder tensor)
  scull_alias_header(paddle/include/paddle_${name}.h paddle_${name}.h)
  scull_alias_header(paddle/fluid/inference/api/paddle_${name}.h paddle_${name}.h)
endforeach()
foreach(name inference_api common config predictor tensor types utils)
  scull_alias_header(paddle/include/pd_${name}.h pd_${name}.h)
  scull_alias_header(paddle/fluid/inference/capi_exp/pd_${name}.h pd_${name}.h)
endforeach()
# Paddle's download has the header for custom ops too, and its demos rely on that.
foreach(path paddle/extension.h experimental/ext_all.h paddle/include/experimental/ext_all.h)
  scull_alias_header(${path} ../extension/paddle/extension.h)
endforeach()

foreach(target scull_inference scull_inference_static paddle_inference_c)
  target_include_directories(${target} INTERFACE
    $<BUILD_INTERFACE:${folder}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/scull/inference>)
endforeach()
install(TARGETS scull_inference paddle_inference_c EXPORT scull-targets)

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  install(TARGETS scull_inference_static EXPORT scull_static-targets)
  include(paddle_lib.cmake)
endif()
