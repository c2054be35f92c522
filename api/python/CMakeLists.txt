find_package(Python REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core STABLE_ABI arrays.cc device_arrays.cc module.cc predictor.cc python_op.cc)
target_link_libraries(_core PRIVATE scull scull_options)

# The wheel keeps the shared library under its own name, so that plug-ins find it already loaded.
set_target_properties(_core PROPERTIES INSTALL_RPATH $ORIGIN/lib)
set_target_properties(scull_cli PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
install(TARGETS _core DESTINATION .)
install(TARGETS scull_cli DESTINATION bin)
# For scull.build_plugin.
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/scull/extension DESTINATION include/scull)
install(FILES ${PROJECT_BINARY_DIR}/include/scull/c/plugin.h DESTINATION include/scull/c)
install(TARGETS scull LIBRARY DESTINATION lib NAMELINK_SKIP)
