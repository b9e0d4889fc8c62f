// The functions of glibc 2.38 and of GCC 13's C++ library that Debian unstable's Kokkos calls.

#include <cstdlib>
#include <cstring>
#include <ios>
#include <string>

namespace backport {

long strtol_of_c23(const char* text, char** end, int base) __asm__("__isoc23_strtol");
void start_streams() __asm__("_ZSt21ios_base_library_initv");
void replace_from_itself(std::string* self, char* place, std::size_t old_length, const char* source, std::size_t new_length, std::size_t tail) __asm__(
    "_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE15_M_replace_coldEPcmPKcmm");

/// C23 adds only the prefix 0b, which Kokkos has no use for.
long strtol_of_c23(const char* text, char** end, int base) { return std::strtol(text, end, base); }

/// A library that prints only refers to this function, and expects the streams to be ready.
void start_streams() {}
const std::ios_base::Init streams;

/// Replaces a part of a string by another part of it, and moves the `tail` characters that follow.
void replace_from_itself(std::string* /*self*/, char* place, std::size_t old_length,
                         const char* source, std::size_t new_length, std::size_t tail) {
  const std::string copy(source, new_length);
  std::memmove(place + new_length, place + old_length, tail);
  copy.copy(place, new_length);
}

}  // namespace backport
