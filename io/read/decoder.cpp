#include "read/decoder.hpp"

#include <algorithm>
#include <shoal/errors.hpp>

#include <shoal/io/messages.hpp>

namespace shoal::io {

bool FileSchema::named() const {
  return std::any_of(names.begin(), names.end(), [](const auto& name) { return !name.empty(); });
}

std::string FileSchema::title(int column) const {
  return std::to_string(column + 1) + (names[column].empty() ? "" : " " + excerpt(names[column]));
}

std::vector<std::string> FileSchema::title_runs(const std::vector<int>& columns) const {
  std::vector<std::string> items;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::size_t first = i;
    while (i + 1 < columns.size() && columns[i + 1] == columns[i] + 1 &&
           names[columns[i]].empty() && names[columns[i + 1]].empty()) {
      ++i;
    }
    items.push_back(title(columns[first]) + (i > first ? "-" + title(columns[i]) : ""));
  }
  return items;
}

std::string FileSchema::titles(const std::vector<int>& columns) const {
  return listed(title_runs(columns));
}

void require_column_limit(const std::string& input, std::uint64_t columns) {
  if (columns > max_columns) {
    throw DataError(input + " has more than the limit of " + counted(max_columns, "column"));
  }
}

std::vector<int> Selection::decoded() const {
  std::vector<int> all = columns;
  if (time >= 0) all.push_back(time);
  return all;
}

std::vector<int> Selection::time_columns() const {
  std::vector<int> all = time_parts;
  if (time >= 0) all.insert(all.begin(), time);
  return all;
}

void Decoder::settle_times(Selection& selection, const std::string& given, bool is_first) {
  if (!selection.time_parts.empty()) {
    throw DataError(schema.input + " is not text, so --time takes only one of its columns");
  }
  if (!is_first) return;
  selection.dates = given != times_as_numbers && holds_dates(selection.time);
  if (!selection.dates && !given.empty() && given != times_as_numbers) {
    throw DataError(schema.input + ": column " + schema.title(selection.time) +
                    " holds numbers and not text, so leave out --time-format");
  }
}

int Classes::index(std::string_view name, std::size_t most) {
  if (last_ >= 0 && names_[last_] == name) return last_;
  auto found = indices_.find(name);
  if (found == indices_.end()) {
    if (names_.size() >= most) return -1;
    found = indices_.emplace(name, static_cast<int>(names_.size())).first;
    names_.emplace_back(name);
  }
  last_ = found->second;
  return last_;
}

void ParsedBlock::reset() {
  std::vector<double> values = std::move(chunk.values);
  *this = {};
  chunk.values = std::move(values);
}

void ParsedBlock::add_label(std::string_view text) {
  text = trimmed(text);
  chunk.labels.push_back(text.empty() || text == "?" ? -1 : classes.index(text));
}

void ParsedBlock::extract_times(std::size_t width) {
  chunk.times.resize(chunk.values.size() / width);
  const double* from = chunk.values.data();
  double* to = chunk.values.data();
  for (double& time : chunk.times) {
    for (std::size_t k = 1; k < width; ++k) *to++ = *from++;
    time = *from++;
  }
  chunk.values.resize(chunk.times.size() * (width - 1));
}

void ParsedBlock::skip(const std::function<std::string()>& reason, bool is_excused) {
  if (reasons.size() < reported_rows) reasons.push_back(reason());
  excused.push_back(is_excused);
  chunk.skipped.push_back(chunk.input_rows++);
}

}  // namespace shoal::io
