# The .cc files here are the runtime's side of the plug-in table, and part of the library. The
# headers under paddle/ are the plug-in's side: scull::extension is only those and scull/c/plugin.h.

# Not optimised for size, because a run passes through here for every op of a plug-in.
scull_add_layer(scull_plugin_table OPTIMIZE -O2 BATCH 12 FOLDERS .
  LIBRARIES absl::flat_hash_set absl::strings)

set(folder ${PROJECT_BINARY_DIR}/include/scull/extension)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} paddle/*.h)
foreach(header ${headers})
  configure_file(${header} ${folder}/${header} COPYONLY)
endforeach()
# Its older name.
file(CONFIGURE OUTPUT ${folder}/paddle/include/experimental/ext_all.h
     CONTENT "#include \"../../extension.h\"\n")

include(GNUInstallDirs)
add_library(scull_extension INTERFACE)
add_library(scull::extension ALIAS scull_extension)
set_target_properties(scull_extension PROPERTIES EXPORT_NAME extension)
target_compile_features(scull_extension INTERFACE cxx_std_17)
target_include_directories(scull_extension INTERFACE
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> $<BUILD_INTERFACE:${folder}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/scull/extension>)
