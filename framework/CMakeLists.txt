set(abseil absl::flat_hash_map absl::flat_hash_set absl::inlined_vector absl::node_hash_map
           absl::strings absl::str_format)

list(TRANSFORM scull_other_systems PREPEND os/ OUTPUT_VARIABLE other_systems)

scull_add_layer(scull_framework OPTIMIZE -O2 BATCH 20
  FOLDERS os core registry executor EXCEPT os/command ${other_systems}
  LIBRARIES ${abseil} spdlog::spdlog Threads::Threads ${CMAKE_DL_LIBS})

scull_add_layer(scull_formats OPTIMIZE -Os BATCH 8
  FOLDERS program formats
  LIBRARIES ${abseil} scull_proto scull_nb_schema simdjson::simdjson)
