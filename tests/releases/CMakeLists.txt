# A sanitized library cannot be linked by an ordinary program.
if(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME releases_examples_test
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/examples.sh ${PROJECT_BINARY_DIR} 2c771f5)
  set_tests_properties(releases_examples_test PROPERTIES
    ENVIRONMENT CXX=${CMAKE_CXX_COMPILER} SKIP_RETURN_CODE 77)
endif()
