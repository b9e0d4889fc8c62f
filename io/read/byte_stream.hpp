#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "descriptor.hpp"

namespace shoal::io {

/// Reads the bytes of a file, a pipe or stdin, and inflates them if they are gzip. zlib's gzread
/// does not suit pipes: it waits until its buffer is full, and cannot be interrupted.
class ByteStream {
 public:
  /// Soon after `stop` is set, a wait for a pipe ends with an IoError. Once `interrupted` says so,
  /// the pipe is treated as if it had ended.
  ByteStream(const std::string& path, const std::atomic<bool>& stop,
             std::function<bool()> interrupted = {});
  ~ByteStream();

  /// Reads up to `count` bytes. It gives fewer at the end, or if a pipe has no more within a
  /// moment.
  std::size_t read_some(char* out, std::size_t count);
  /// Returns the next bytes without consuming them. There are `count` or more, except where
  /// read_some() would give fewer.
  std::string_view peek_some(std::size_t count);
  /// Returns the next `count` bytes without consuming them. There are fewer only at the end.
  std::string_view peek(std::size_t count);
  /// Drops bytes that have been peeked.
  void skip(std::size_t count) { taken_ += count; }
  /// Tells whether nothing follows the bytes that have been read or peeked.
  [[nodiscard]] bool ended() const { return ended_; }
  /// Tells whether an interruption ended the input, perhaps in the middle of a row.
  [[nodiscard]] bool was_cut() const { return was_cut_; }

  /// Returns the length if this is a regular file that is not compressed. Only those allow
  /// read_at().
  [[nodiscard]] std::optional<std::uint64_t> length() const;
  /// Returns the offset of the next byte in such a file.
  [[nodiscard]] std::uint64_t offset() const { return raw_bytes_ - (peeked_.size() - taken_); }
  void read_at(std::uint64_t offset, char* out, std::size_t count) const;

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Returns the share of a regular file that has been read.
  [[nodiscard]] double progress() const;

 private:
  using Clock = std::chrono::steady_clock;
  struct Inflater;

  /// Ends a pipe if it is interrupted, and returns whether it was.
  bool heed_interruption();
  std::size_t read_raw(char* out, std::size_t count, Clock::time_point deadline);
  std::size_t inflate(char* out, std::size_t count, Clock::time_point deadline);
  std::size_t produce(char* out, std::size_t count);

  std::string name_;
  const std::atomic<bool>* stop_;
  std::function<bool()> interrupted_;
  Descriptor file_;
  std::optional<std::uint64_t> file_size_;
  std::uint64_t raw_bytes_ = 0;
  bool raw_ended_ = false;
  bool was_cut_ = false;
  bool in_line_ = false;  ///< whether the last raw byte was not a line break
  bool ended_ = false;
  std::unique_ptr<Inflater> inflater_;
  std::string peeked_;
  std::size_t taken_ = 0;  ///< how many bytes of peeked_ have been consumed
};

/// Opens an input again, to read it from its start.
using Reopen = std::function<std::unique_ptr<ByteStream>()>;

}  // namespace shoal::io
