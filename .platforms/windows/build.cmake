# What a build for Windows does differently.

set(SCULL_CUDA OFF)
set(CMAKE_SHARED_LIBRARY_PREFIX "")
set(CMAKE_SHARED_MODULE_PREFIX "")
# Windows finds a library beside the program, so tests and plug-ins go there too.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
add_compile_definitions(_WIN32_WINNT=0x0A00)

if(MSVC)
  add_compile_options(/bigobj /utf-8 /Zc:preprocessor)
  return()
endif()
# GCC spills AVX registers with aligned moves to a stack that it does not align on Windows.
add_compile_options(-Wa,-mbig-obj
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-keep-inline-dllexport;-Wa,-muse-unaligned-vector-move>")
# As on Linux. The default is a quarter of this.
add_link_options(LINKER:--stack,8388608)

# Exceptions and strings pass between our libraries, so they share the compiler's runtime.
include(GNUInstallDirs)
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
foreach(library libgcc_s_seh-1.dll libstdc++-6.dll libwinpthread-1.dll)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${library}
    OUTPUT_VARIABLE original OUTPUT_STRIP_TRAILING_WHITESPACE)
  execute_process(COMMAND ${CMAKE_STRIP} ${original} -o ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${library}
    COMMAND_ERROR_IS_FATAL ANY)
  install(PROGRAMS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${library} TYPE BIN)
endforeach()
