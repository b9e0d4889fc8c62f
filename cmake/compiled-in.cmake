# Sets `compiled_in` to a file of each library whose headers Shoal compiles into its own code, quoted
# for an install script. Their licences travel with the archive and the wheel.
find_package(date REQUIRED)
find_package(nlohmann_json REQUIRED)
set(compiled_in "[[${Kokkos_CONFIG}]] [[${date_CONFIG}]] [[${nlohmann_json_CONFIG}]]")
string(APPEND compiled_in " [[${RANDOM123_INCLUDE_DIR}/Random123/philox.h]]")
