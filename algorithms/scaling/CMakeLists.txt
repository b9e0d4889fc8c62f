target_sources(shoal_algorithms PRIVATE scaler.cpp)
