#include "arrays.hpp"

namespace shoal::python {
namespace {

template <class T, class Space>
RawRows rows_in(const Rows& rows) {
  // An axis of length 1 may have any stride.
  const std::int64_t across = rows.shape(1) > 1 ? rows.stride(1) : 1;
  const std::int64_t down =
      rows.shape(0) > 1 ? rows.stride(0) : across * static_cast<std::int64_t>(rows.shape(1));
  const Kokkos::LayoutStride layout(rows.shape(0), down, rows.shape(1), across);
  return Kokkos::View<const T**, Kokkos::LayoutStride, Space>(static_cast<const T*>(rows.data()),
                                                              layout);
}

template <class T>
RawRows rows_of(const Rows& rows) {
  return rows.device_type() == nb::device::cpu::value ? rows_in<T, Kokkos::HostSpace>(rows)
                                                      : rows_in<T, MemorySpace>(rows);
}

}  // namespace

RawRows raw_rows(const Rows& rows) {
  if (rows.dtype() == nb::dtype<float>()) return rows_of<float>(rows);
  if (rows.dtype() == nb::dtype<double>()) return rows_of<double>(rows);
  throw nb::type_error("the rows must be of float32 or float64");
}

nb::list names_of(const std::vector<Column>& columns) {
  nb::list names;
  for (const Column& column : columns) names.append(to_text(column.name));
  return names;
}

nb::object to_text(const std::string& bytes) {
  return nb::bytes(bytes.data(), bytes.size()).attr("decode")("utf-8", "surrogateescape");
}

}  // namespace shoal::python
