#include <array>
#include <charconv>
#include <cmath>
#include <shoal/io/csv_writer.hpp>

#include "text.hpp"

namespace shoal::io {
namespace {

using Digits = std::array<char, 32>;

template <class T>
std::string_view format(Digits& digits, T value) {
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
}

/// A negative number, such as the class -1, is no formula.
bool is_formula(std::string_view text) {
  const auto first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos || text.find_first_of("=+-@", first) != first) return false;
  double value = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
  return end != text.data() + text.size() || !std::isfinite(value);
}

}  // namespace

CsvWriter& CsvWriter::cell(std::string_view bytes) {
  row_ += bytes;
  row_ += ',';
  return *this;
}

CsvWriter& CsvWriter::number(double value) {
  Digits digits{};
  return cell(format(digits, value));
}

CsvWriter& CsvWriter::integer(std::int64_t value) {
  Digits digits{};
  return cell(format(digits, value));
}

CsvWriter& CsvWriter::text(std::string_view value) {
  const bool formula = is_formula(value);
  const bool plain = value.find_first_of("\",;#\t\r\n") == std::string_view::npos;
  if (!formula && plain && trimmed(value) == value) return cell(value);
  row_ += formula ? "\"'" : "\"";
  for (const char c : value) row_.append(c == '"' ? 2 : 1, c);
  return cell("\"");
}

CsvWriter& CsvWriter::empty() { return cell({}); }

void CsvWriter::end_row() {
  if (!row_.empty()) row_.pop_back();
  row_ += '\n';
  out_->write(row_);
  row_.clear();
}

}  // namespace shoal::io
