#pragma once

// Python's arrays as the library's rows, and the library's vectors as NumPy arrays. Nothing is
// copied either way.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <optional>
#include <shoal/raw_rows.hpp>
#include <shoal/schema.hpp>

namespace shoal::python {

namespace nb = nanobind;

/// Floats or doubles with positive strides, on the host or on Shoal's GPU.
using Rows = nb::ndarray<nb::ro, nb::ndim<2>>;
template <class T>
using Numbers = std::optional<nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>>;

[[nodiscard]] RawRows raw_rows(const Rows& rows);

template <class T>
[[nodiscard]] std::span<const T> span_of(const Numbers<T>& numbers) {
  return numbers ? std::span(numbers->data(), numbers->size()) : std::span<const T>();
}

template <class T>
[[nodiscard]] nb::object to_numpy(std::vector<T> values) {
  auto* const held = new std::vector<T>(std::move(values));
  const nb::capsule owner(
      held, [](void* vector) noexcept { delete static_cast<std::vector<T>*>(vector); });
  return nb::ndarray<nb::numpy, T>(held->data(), {held->size()}, owner).cast();
}

/// Returns the names of the columns, of which some may be empty. Bytes that are not UTF-8 are kept,
/// as Python keeps those of a file's name.
[[nodiscard]] nb::list names_of(const std::vector<Column>& columns);
[[nodiscard]] nb::object to_text(const std::string& bytes);

}  // namespace shoal::python
