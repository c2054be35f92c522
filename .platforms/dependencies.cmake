# The folder where the scripts here keep each system's dependencies.
set(scull_dependency_folder $ENV{HOME}/.cache/scull)
if(DEFINED ENV{SCULL_DEPENDENCIES})
  set(scull_dependency_folder $ENV{SCULL_DEPENDENCIES})
endif()
