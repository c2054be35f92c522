set(protoc protobuf::protoc)
set(flatc flatbuffers::flatc)
# Another system's would not run here, and the packages' dependencies come without them.
if(CMAKE_CROSSCOMPILING OR NOT TARGET ${protoc} OR NOT TARGET ${flatc})
  find_program(SCULL_HOST_PROTOC protoc REQUIRED)
  find_program(SCULL_HOST_FLATC flatc REQUIRED)
  set(protoc ${SCULL_HOST_PROTOC})
  set(flatc ${SCULL_HOST_FLATC})
endif()

set(generated ${PROJECT_BINARY_DIR}/generated/proto)
file(MAKE_DIRECTORY ${generated})

add_custom_command(
  OUTPUT ${generated}/scull_program.pb.cc ${generated}/scull_program.pb.h
  COMMAND ${protoc} --cpp_out=${generated} -I${CMAKE_CURRENT_SOURCE_DIR} scull_program.proto
  DEPENDS scull_program.proto)

add_library(scull_proto STATIC ${generated}/scull_program.pb.cc)
target_link_libraries(scull_proto PUBLIC protobuf::libprotobuf)
if(NOT MSVC)
  target_compile_options(scull_proto PRIVATE -fvisibility=hidden -ffunction-sections $<$<CONFIG:Release>:-O2>)
endif()

add_custom_command(
  OUTPUT ${generated}/scull_nb_generated.h
  COMMAND ${flatc} --cpp -o ${generated} ${CMAKE_CURRENT_SOURCE_DIR}/scull_nb.fbs
  DEPENDS scull_nb.fbs)

# Only FlatBuffers' headers are used, so nothing of it is linked.
add_library(scull_nb_schema INTERFACE ${generated}/scull_nb_generated.h)
target_include_directories(scull_nb_schema SYSTEM INTERFACE
  $<TARGET_PROPERTY:flatbuffers::flatbuffers,INTERFACE_INCLUDE_DIRECTORIES>)
