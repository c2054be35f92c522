# A project of someone else's, which knows Scull only as an installed package.
cmake_minimum_required(VERSION 3.25)
project(consumer C CXX)

find_package(scull REQUIRED)

# Written for Paddle-Lite, in its C++11.
add_library(lite_app OBJECT lite_app.cc)
set_target_properties(lite_app PROPERTIES CXX_STANDARD 11 CXX_EXTENSIONS OFF)
target_link_libraries(lite_app PRIVATE scull::lite)
add_executable(lite_shared $<TARGET_OBJECTS:lite_app>)
target_link_libraries(lite_shared PRIVATE scull::lite)

# Written for Paddle Inference, in C++14 and in C.
add_library(inference_app OBJECT inference_app.cc)
set_target_properties(inference_app PROPERTIES CXX_STANDARD 14 CXX_EXTENSIONS OFF)
target_link_libraries(inference_app PRIVATE scull::inference)
add_executable(inference_shared $<TARGET_OBJECTS:inference_app>)
target_link_libraries(inference_shared PRIVATE scull::inference)
add_executable(inference_from_c inference_from_c.c)
set_target_properties(inference_from_c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(inference_from_c PRIVATE scull::inference_c)

# Paddle's custom ops, as a plug-in and linked into those programs.
add_library(paddle_ops OBJECT paddle_ops.cc)
set_target_properties(paddle_ops PROPERTIES CXX_STANDARD 17 POSITION_INDEPENDENT_CODE ON)
target_link_libraries(paddle_ops PRIVATE scull::extension)
add_library(paddle_plugin MODULE $<TARGET_OBJECTS:paddle_ops>)
add_executable(with_ops_shared $<TARGET_OBJECTS:inference_app> $<TARGET_OBJECTS:paddle_ops>)
target_link_libraries(with_ops_shared PRIVATE scull::inference)
add_executable(with_ops_from_c inference_from_c.c $<TARGET_OBJECTS:paddle_ops>)
target_link_libraries(with_ops_from_c PRIVATE scull::inference_c)

add_executable(from_c from_c.c)
set_target_properties(from_c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(from_c PRIVATE scull::c)

add_executable(same_values same_values.cc)
add_executable(plugin_host plugin_host.cc)
target_link_libraries(plugin_host PRIVATE scull::scull)

add_library(kron MODULE kron.cc)
target_link_libraries(kron PRIVATE scull::scull)

foreach(plugin clash dead_relu other_abi)
  add_library(${plugin} MODULE ${plugin}.cc)
  target_link_libraries(${plugin} PRIVATE scull::scull)
endforeach()
target_compile_definitions(other_abi PRIVATE _GLIBCXX_USE_CXX11_ABI=0)

if(SHARED_ONLY)
  return()
endif()

# These need the dependencies too.
find_package(scull REQUIRED COMPONENTS static)
add_executable(lite_static $<TARGET_OBJECTS:lite_app>)
target_link_libraries(lite_static PRIVATE scull::lite_static)
add_executable(inference_static $<TARGET_OBJECTS:inference_app>)
target_link_libraries(inference_static PRIVATE scull::inference_static)
add_executable(with_ops_static $<TARGET_OBJECTS:inference_app> $<TARGET_OBJECTS:paddle_ops>)
target_link_libraries(with_ops_static PRIVATE scull::inference_static)

find_package(spdlog REQUIRED)
add_executable(busy_host busy_host.cc)
target_link_libraries(busy_host PRIVATE scull::scull protobuf::libprotobuf spdlog::spdlog)
