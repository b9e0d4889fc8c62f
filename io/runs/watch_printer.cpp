#include "watch_printer.hpp"

#include <utility>

#include "live.hpp"

namespace shoal::io {

WatchPrinter::WatchPrinter(const std::vector<std::string>& kept_names, std::int64_t rows_before,
                           const std::atomic<bool>* interrupted)
    : interrupted_(interrupted),
      writer_([this](std::string_view text) { text_ += text; },
              {LabelWriter::Field::score, LabelWriter::Field::outlier}, kept_names, rows_before),
      behind_(
          2, [](Lines& /*lines*/) {},
          [this](Lines& lines) {
            writer_.keep(lines.kept);
            writer_.write(
                {lines.labels.cluster, lines.skipped, lines.labels.outlier, lines.labels.score});
            write_to_stdout(text_, interrupted_);
            text_.clear();
          }) {}

void WatchPrinter::print(const Chunk& chunk, Labels labels) {
  // A quiet pipe has time to learn at once whether stdout is still open.
  if (chunk.input_rows == 0) return behind_.finish();
  behind_.add([&](Lines& lines) { lines = {std::move(labels), chunk.skipped, chunk.kept}; });
}

void WatchPrinter::finish() {
  behind_.finish();
  write_to_stdout(std::exchange(text_, {}), interrupted_);
}

}  // namespace shoal::io
