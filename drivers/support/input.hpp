#pragma once

#include <optional>
#include <shoal/io/table_reader.hpp>
#include <shoal/scaling.hpp>

#include "support/console.hpp"

namespace shoal::cli {

/// A TableReader as the subcommands use it: timed, with its notes and progress on the console.
class Input {
 public:
  Input(std::vector<std::string> paths, io::ReadOptions options, Console& console,
        io::ReadSplit split = {});

  [[nodiscard]] const io::TableReader& reader() const { return *reader_; }
  [[nodiscard]] int columns() const { return static_cast<int>(reader_->columns().size()); }

  /// Those that share the reading, and make every call together.
  [[nodiscard]] const HostCommunicator& ranks() const { return split_.ranks; }
  [[nodiscard]] bool owns(const io::Chunk& chunk) const { return chunk.owner == ranks().rank(); }
  /// Whether a signal has come. Those ranks all learn of it at the same chunk.
  [[nodiscard]] bool is_interrupted() const;

  /// For an input that is one of several.
  void hide_progress() { shows_progress_ = false; }
  /// Makes a row whose place is not on the globe a bad row.
  void expect_places(std::optional<Sphere> sphere) { sphere_ = sphere; }

  /// The next rows, which stay valid until the next call, or null at the end. A bad row throws
  /// once the rows before it are delivered, and again at each later call.
  [[nodiscard]] io::Chunk* next();
  void restart();

  /// Input rows so far, skipped ones included.
  [[nodiscard]] std::int64_t rows() const { return rows_; }
  [[nodiscard]] std::int64_t skipped_rows() const { return reader_->skipped_rows() + off_globe_; }
  /// The time spent waiting for the reader.
  [[nodiscard]] double seconds() const { return seconds_; }

  /// `count` may be above skipped_rows(): scaling can take a row past max_coordinate.
  void warn_of_skipped(std::int64_t count) const;

 private:
  void screen_places();
  /// Returns a note for the user, or nothing.
  std::string skip_off_globe_rows();

  std::vector<std::string> paths_;
  io::ReadOptions options_;
  io::ReadSplit split_;
  Console* console_;
  bool shows_progress_ = true;
  bool interrupted_ = false;
  std::optional<io::TableReader> reader_;
  std::optional<Sphere> sphere_;
  io::Chunk chunk_;
  std::string failure_;
  std::int64_t rows_ = 0;
  std::int64_t off_globe_ = 0;
  double seconds_ = 0;
};

}  // namespace shoal::cli
