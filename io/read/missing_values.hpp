#pragma once

// Handles the values that stand for a missing one: those that --missing lists, and those that it
// probably should.

#include "read/decoder.hpp"

namespace shoal::io {

/// The items of --missing.
class MissingValues {
 public:
  MissingValues() = default;
  /// Throws InvalidArgument if `list` is malformed.
  explicit MissingValues(const std::string& list);

  [[nodiscard]] bool has_numbers() const { return !numbers_.empty(); }
  [[nodiscard]] bool has_number(double value) const;
  /// Tells whether the text is an item, regardless of surrounding spaces and of case.
  [[nodiscard]] bool has_text(std::string_view text) const {
    return !texts_.empty() && find_text(text);
  }

 private:
  [[nodiscard]] bool find_text(std::string_view text) const;

  std::vector<double> numbers_;
  std::vector<std::string> texts_;
};

/// Returns a decoder of any format that also skips the rows with one of the missing numbers.
[[nodiscard]] std::unique_ptr<Decoder> without_missing_numbers(std::unique_ptr<Decoder> decoder,
                                                               MissingValues missing);

/// Returns a warning if some of `columns` seem to hold a code such as -9999, or else an empty
/// string. `listed_already` is the value of --missing.
[[nodiscard]] std::string warn_of_codes(const FileSchema& schema,
                                        const std::vector<ColumnProfile>& profiles,
                                        const std::vector<int>& columns,
                                        const std::string& listed_already);

}  // namespace shoal::io
