#pragma once

// Works out whether the times of a text input are numbers or dates, and in which format.

#include <span>

#include "read/text/layout.hpp"

namespace shoal::io {

/// Puts the cells of a date that spans several columns into `text`, with spaces between them.
void join_cells(std::span<const std::string_view> cells, std::string& text);

class TimeColumnSurvey {
 public:
  /// `reopen` reads the input from its start again. It is empty for a pipe.
  TimeColumnSurvey(const TextLayout& layout, const FileSchema& schema, const Selection& selection,
                   Reopen reopen);

  /// Does Decoder::settle_times(), and adds to `notes` what it assumes.
  void settle(Selection& selection, const std::string& given, bool is_first,
              std::vector<std::string>& notes) const;

 private:
  using Texts = std::vector<std::string>;

  /// Returns the text of a record's time, which is empty if it is missing.
  [[nodiscard]] std::string text_of(const Record& record) const;
  /// Returns the format of the dates, or nothing for numbers. `expected` settles any doubt.
  [[nodiscard]] std::optional<std::string> recognise(const std::string& expected) const;
  [[nodiscard]] std::string confirm(const std::string& given) const;
  /// Throws DataError if another column holds the days for these times of day.
  void refuse_if_day_is_apart() const;
  /// Reads on until the dates rule out all but one of the formats, or the input ends.
  void narrow(Texts& formats) const;
  /// Throws DataError for the first time of the sample.
  [[noreturn]] void fail(const std::string& complaint) const;

  const TextLayout& layout_;
  const FileSchema& schema_;
  std::vector<int> columns_;
  Reopen reopen_;
  Texts texts_;            ///< the sample's times that are not missing
  std::int64_t line_ = 0;  ///< the line of the first of them
};

}  // namespace shoal::io
