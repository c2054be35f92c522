add_library(custom_relu MODULE custom_relu.cc)
target_link_libraries(custom_relu PRIVATE scull::extension)

add_library(leaky MODULE leaky.c)
target_link_libraries(leaky PRIVATE scull::extension)
