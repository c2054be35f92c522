# A sanitized library cannot be linked by an ordinary project.
if(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME package_test COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${PROJECT_BINARY_DIR})
  set_tests_properties(package_test PROPERTIES ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})
endif()
