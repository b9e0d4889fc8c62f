#pragma once

#include "read/text/fault.hpp"

namespace shoal::io {

/// Names the options that get a run past a bad row.
class BadRowAdvice {
 public:
  /// `layout` must still have its sample.
  BadRowAdvice(const TextLayout& layout, const FileSchema& schema, const Selection& selection,
               NumberStyle style, std::string missing);

  /// Returns the words that end the message.
  [[nodiscard]] std::string operator()(Fault fault, const Record& record) const;

 private:
  NumberStyle style_;
  std::string missing_;  ///< the value of --missing
  int date_column_;      ///< -1 if there is none
  /// If the sample has text and no number in some columns, skipping would leave no row. This is
  /// then the advice.
  std::string without_text_;
};

}  // namespace shoal::io
