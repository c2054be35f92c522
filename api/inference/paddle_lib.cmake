# A folder that is laid out as Paddle Inference's download is, for the builds that name files in
# that one by their paths. It holds links to what is installed anyway.

set(tree ${CMAKE_CURRENT_BINARY_DIR}/paddle_inference)
set(destination ${CMAKE_INSTALL_LIBDIR}/scull)
file(REMOVE_RECURSE ${tree})
file(MAKE_DIRECTORY ${tree}/paddle/lib)

function(scull_link_to_installed link installed)
  cmake_path(GET link PARENT_PATH parent)
  file(RELATIVE_PATH relative ${CMAKE_INSTALL_FULL_LIBDIR}/scull/paddle_inference/${parent} ${installed})
  file(CREATE_LINK ${relative} ${tree}/${link} SYMBOLIC)
endfunction()

scull_link_to_installed(paddle/include ${CMAKE_INSTALL_FULL_INCLUDEDIR}/scull/inference)

# Paddle is in several pieces, and each stands for the one library here.
foreach(name paddle_inference phi phi_core phi_gpu common)
  scull_link_to_installed(paddle/lib/lib${name}.so ${CMAKE_INSTALL_FULL_LIBDIR}/libscull_inference.so)
endforeach()

# A program that was linked there also looks there when it starts.
get_target_property(version scull SOVERSION)
set(libraries libscull.so.${version} libscull_inference.so.${version} libpaddle_inference_c.so)
if(SCULL_CUDA)
  list(APPEND libraries libscull_device_cuda.so)
endif()
foreach(library ${libraries})
  scull_link_to_installed(paddle/lib/${library} ${CMAKE_INSTALL_FULL_LIBDIR}/${library})
endforeach()

# Scull needs no BLAS, so this archive is empty.
file(WRITE ${tree}/third_party/install/openblas/lib/libopenblas.a "!<arch>\n")

install(DIRECTORY ${tree} DESTINATION ${destination})
