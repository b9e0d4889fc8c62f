#include "read/text/slices.hpp"

#include <algorithm>

namespace shoal::io {
namespace {

/// Holds the bytes of a file from `start` on, and reads them as they are needed.
class FileWindow {
 public:
  FileWindow(const ByteStream& file, std::int64_t size, std::int64_t start, std::string& bytes)
      : file_(&file), size_(size), start_(start), bytes_(&bytes) {
    bytes.clear();
  }

  void reach(std::int64_t end) {
    const std::int64_t held = std::ssize(*bytes_);
    const std::int64_t wanted = std::min(end, size_) - start_;
    if (wanted <= held) return;
    bytes_->resize(wanted);
    file_->read_at(start_ + held, bytes_->data() + held, wanted - held);
  }

  [[nodiscard]] std::string_view text(std::int64_t begin, std::int64_t end) const {
    return std::string_view(*bytes_).substr(begin - start_, end - begin);
  }

  /// Returns where the first line at or after `offset` begins. `offset` must be past `start`. The
  /// search gives up once the line is too long.
  std::int64_t line_start(std::int64_t offset) {
    for (std::int64_t ahead = step;; ahead *= 2) {
      const std::int64_t end = std::min(offset + ahead, size_);
      reach(end);
      if (offset >= size_) return size_;
      const std::int64_t found = offset - 1 + std::ssize(first_line(text(offset - 1, end)));
      if (found < end || end == size_ || ahead > std::int64_t{max_line_bytes}) return found;
    }
  }

  static constexpr std::int64_t step = 1024;

 private:
  const ByteStream* file_;
  std::int64_t size_;
  std::int64_t start_;
  std::string* bytes_;
};

}  // namespace

SliceExtent read_slice(const ByteStream& file, std::int64_t size, const Scanner& scanner,
                       const FileSlice& slice, Block& block) {
  std::string& text = block.bytes;
  const bool guesses = slice.line == 0;
  const std::int64_t start = slice.begin - (guesses ? 1 : 0);
  FileWindow window(file, size, start, text);
  window.reach(slice.end + FileWindow::step);
  const std::int64_t begin = guesses ? window.line_start(slice.begin) : slice.begin;
  std::int64_t end = begin;
  for (std::int64_t over = 0; end < slice.end; over = 2 * over + FileWindow::step) {
    const std::int64_t lines_end = window.line_start(slice.end + over);
    const std::string_view lines = window.text(end, lines_end);
    const bool is_cut = lines_end < size && !is_line_break(lines.back());
    const std::string_view whole = is_cut ? whole_lines(lines) : lines;
    end = lines_end == size ? size : end + std::ssize(scanner.whole_records(whole));
    if (end < slice.end && lines_end - end > std::int64_t{max_line_bytes}) {
      fail_long_line(file.name(), slice.line + count_lines(window.text(begin, end)));
    }
  }
  text.resize(end - start);
  text.erase(0, begin - start);
  block.ends_in_line = !text.empty() && !is_line_break(text.back());
  if (block.ends_in_line) text += '\n';
  return {begin, end, count_lines(text)};
}

}  // namespace shoal::io
