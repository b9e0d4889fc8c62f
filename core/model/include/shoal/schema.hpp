#pragma once

#include <initializer_list>
#include <string>
#include <vector>

namespace shoal {

/// A column of the input that is in use.
struct Column {
  std::string name;  ///< from the header; empty if the input has none
  int number = 0;    ///< from 1

  bool operator==(const Column&) const = default;
};

/// Returns a column's name, or a title such as "column_5" if it has none.
[[nodiscard]] std::string column_title(const Column& column);
[[nodiscard]] std::vector<std::string> column_titles(const std::vector<Column>& columns);

/// Returns columns with these names, numbered in order. An empty list gives `count` unnamed ones.
/// Throws InvalidArgument if there are names, but not `count` of them.
[[nodiscard]] std::vector<Column> named_columns(const std::vector<std::string>& names, int count);

/// Adds the names "0", "1" and so on for the classes below `count` that have none yet.
void name_classes(std::vector<std::string>& classes, int count);

/// Says how the rows of a stream are timed.
struct TimeColumn {
  std::string name;    ///< as the user gave it; empty where time is the row number
  bool dates = false;  ///< whether times are seconds since 1970

  std::string format;  ///< how a file writes the dates, as --time-format takes it

  /// Returns a plain number, or a date in UTC to the microsecond.
  [[nodiscard]] std::string text(double time) const;
  /// Returns a difference of times, as the options for durations take it.
  [[nodiscard]] std::string duration_text(double length) const;
  /// Returns a text such as "from 2024-03-09T14:00:00Z to ...", or "from row 1 to 500".
  [[nodiscard]] std::string span_text(double from, double to) const;
};

/// Says what the rows of a stream hold. Shoal knows a place on the globe by the names of its
/// columns, and uses all names in messages and results.
struct Schema {
  Schema() = default;
  /// These are implicit, so that a count or a list of names can stand for a schema.
  Schema(int count) : columns(named_columns({}, count)) {}
  Schema(const std::vector<std::string>& names)
      : columns(named_columns(names, static_cast<int>(names.size()))) {}
  Schema(std::initializer_list<std::string> names) : Schema(std::vector(names)) {}

  [[nodiscard]] int width() const { return static_cast<int>(columns.size()); }
  /// Where rows are held as they were read, a weight follows the coordinates.
  [[nodiscard]] int row_width() const { return width() + (weight.empty() ? 0 : 1); }

  std::vector<Column> columns;  ///< the coordinates
  TimeColumn time;
  std::string label;                 ///< the name of the column of classes, if there is one
  std::vector<std::string> classes;  ///< the name of class 0, of class 1 and so on
  std::string missing;  ///< the values that a file has for missing ones, as --missing takes them
  std::string weight;   ///< the name of the column of weights, if there is one
};

}  // namespace shoal
