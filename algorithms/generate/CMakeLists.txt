target_sources(shoal_algorithms PRIVATE generate.cpp)
