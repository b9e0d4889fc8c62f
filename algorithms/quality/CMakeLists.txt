target_sources(shoal_algorithms PRIVATE quality.cpp)
