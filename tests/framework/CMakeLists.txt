add_test(NAME framework_system_calls_test
         COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/system_calls_test.py
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
