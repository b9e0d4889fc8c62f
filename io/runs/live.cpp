#include "live.hpp"

namespace shoal::io {

bool FlushTimer::is_due(std::int64_t rows, double waited) {
  rows_ += rows;
  // Once a buffer's worth has come, none of the rows that waited at the mark waits still.
  if (!unflushed_ || rows_ >= buffer_) {
    rows_ = 0;
    mark_ = waited;
  }
  unflushed_ = unflushed_ || rows > 0;
  if (!unflushed_ || waited - mark_ < patience_) return false;
  unflushed_ = false;
  return true;
}

RowPrinter::RowPrinter(std::int64_t input_rows, std::int64_t stream_rows)
    : earlier_rows_(stream_rows), expected_(input_rows), printed_(input_rows) {
  csv_.text("row").text("micro_cluster").text("absorbed").end_row();
}

void RowPrinter::expect(const Chunk& chunk) {
  for (const std::int64_t row : chunk.skipped) skipped_.push_back(expected_ + row);
  expected_ += chunk.input_rows;
}

void RowPrinter::place(std::int64_t first_row, std::span<const std::int64_t> ids,
                       std::span<const std::uint8_t> absorbed) {
  // Rows that waited in the checkpoint were printed when the earlier run ended.
  for (auto i = std::max<std::int64_t>(earlier_rows_ - first_row, 0); i < std::ssize(ids); ++i) {
    placed_.emplace_back(ids[i], absorbed[i] != 0);
  }
}

void RowPrinter::print() {
  for (;;) {
    const bool is_skipped = !skipped_.empty() && skipped_.front() == printed_;
    if (!is_skipped && placed_.empty()) break;
    csv_.integer(++printed_);
    if (is_skipped || placed_.front().first < 0) {
      csv_.empty().empty();
    } else {
      csv_.integer(placed_.front().first).integer(placed_.front().second ? 1 : 0);
    }
    csv_.end_row();
    is_skipped ? skipped_.pop_front() : placed_.pop_front();
  }
  out_.flush();
}

}  // namespace shoal::io
