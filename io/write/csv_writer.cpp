#include <charconv>
#include <cmath>
#include <shoal/io/csv_writer.hpp>
#include <utility>

#include <shoal/io/messages.hpp>

namespace shoal::io {
namespace {

/// Tells whether a spreadsheet would run this text as a formula. A negative number, such as the
/// class -1, is not one.
bool is_formula(std::string_view text) {
  const auto first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos || text.find_first_of("=+-@", first) != first) return false;
  double value = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
  return end != text.data() + text.size() || !std::isfinite(value);
}

}  // namespace

inline char* CsvWriter::room(std::size_t bytes) {
  if (text_.size() < size_ + bytes) text_.resize(2 * (size_ + bytes));
  return &text_[size_];
}

void CsvWriter::append(std::string_view bytes) {
  size_ += bytes.copy(room(bytes.size()), bytes.size());
}

template <class T>
CsvWriter& CsvWriter::digits(T value) {
  constexpr std::size_t most = 32;
  char* const first = room(most + 1);
  char* const end = std::to_chars(first, first + most, value).ptr;
  *end = ',';
  size_ += end + 1 - first;
  return *this;
}

CsvWriter& CsvWriter::number(double value) { return digits(value); }

CsvWriter& CsvWriter::short_number(float value) { return digits(value); }

CsvWriter& CsvWriter::weight(double value) {
  const bool is_whole = value == std::floor(value) && std::abs(value) < 0x1p53;
  return is_whole ? digits(static_cast<std::int64_t>(value)) : digits(value);
}

CsvWriter& CsvWriter::integer(std::int64_t value) { return digits(value); }

CsvWriter& CsvWriter::text(std::string_view value) {
  const bool formula = is_formula(value);
  const bool plain = value.find_first_of("\",;#\t\r\n") == std::string_view::npos;
  if (!formula && plain && trimmed(value) == value) {
    append(value);
  } else {
    append(formula ? "\"'" : "\"");
    for (const char& c : value) append(c == '"' ? "\"\"" : std::string_view(&c, 1));
    append("\"");
  }
  return empty();
}

CsvWriter& CsvWriter::empty() {
  append(",");
  return *this;
}

void CsvWriter::end_row() {
  if (size_ > 0 && text_[size_ - 1] == ',') --size_;
  *room(1) = '\n';
  ++size_;
  if (out_ != nullptr) out_->write(take_rows());
}

std::string_view CsvWriter::take_rows() { return {text_.data(), std::exchange(size_, 0)}; }

}  // namespace shoal::io
