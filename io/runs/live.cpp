#include "live.hpp"

#include <poll.h>
#include <unistd.h>

#include <sys/stat.h>
#include <climits>
#include <shoal/io/messages.hpp>
#include <utility>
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

RowPrinter::RowPrinter(std::int64_t input_rows, std::int64_t stream_rows,
                       const std::atomic<bool>* interrupted)
    : interrupted_(interrupted),
      earlier_rows_(stream_rows),
      expected_(input_rows),
      printed_(input_rows) {}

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
    text_.append(std::to_string(++printed_)).push_back(',');
    if (is_skipped || placed_.front().first < 0) {
      text_ += ",\n";
    } else {
      text_.append(std::to_string(placed_.front().first))
          .append(placed_.front().second ? ",1\n" : ",0\n");
    }
    is_skipped ? skipped_.pop_front() : placed_.pop_front();
  }
  write_to_stdout(std::exchange(text_, {}), interrupted_);
}

/// A pipe that has room takes PIPE_BUF bytes without blocking, so no write can outlast a signal.
void write_to_stdout(std::string_view text, const std::atomic<bool>* interrupted) {
  constexpr int patience_ms = 250;
  struct stat status {};
  const bool is_file = ::fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode);
  const std::size_t most = is_file ? text.size() : PIPE_BUF;
  for (std::string_view left = text; !left.empty();) {
    pollfd request{STDOUT_FILENO, POLLOUT, 0};
    const int ready = ::poll(&request, 1, patience_ms);
    if (ready == 0 && interrupted != nullptr && *interrupted) throw IoError("stopped by a signal");
    if (ready <= 0) continue;
    const ssize_t done = ::write(STDOUT_FILENO, left.data(), std::min(left.size(), most));
    if (done < 0 && errno != EINTR && errno != EAGAIN) fail_with_errno("cannot write to stdout");
    left.remove_prefix(std::max<ssize_t>(done, 0));
  }
}

}  // namespace shoal::io
