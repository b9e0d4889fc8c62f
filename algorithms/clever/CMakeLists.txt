set(sources compiled.cpp fitnesses.cpp objects.cpp sampling.cpp scoreboard.cpp search.cpp
            shard.cpp survey.cpp tiling.cpp)
target_sources(shoal_algorithms PRIVATE ${sources})
set_source_files_properties(${sources} TARGET_DIRECTORY shoal_algorithms
                            PROPERTIES COMPILE_OPTIONS ${SHOAL_UNFUSED})
