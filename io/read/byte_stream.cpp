#include "read/byte_stream.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <shoal/errors.hpp>
#include <thread>

#include <shoal/io/messages.hpp>

namespace shoal::io {
namespace {

/// This limits how long the rows of a slow pipe wait for more, and how long a stop may take.
constexpr std::chrono::milliseconds patience{50};
constexpr std::size_t compressed_buffer = 1U << 16U;

}  // namespace

struct ByteStream::Inflater {
  explicit Inflater(std::string first_bytes) : input(std::move(first_bytes)) {
    const std::size_t count = input.size();
    input.resize(std::max(count, compressed_buffer));
    offer(count);
    constexpr int gzip_wrapper = 16;
    if (inflateInit2(&stream, MAX_WBITS + gzip_wrapper) != Z_OK) throw std::bad_alloc();
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&stream); }

  void offer(std::size_t count) {
    stream.next_in = reinterpret_cast<Bytef*>(input.data());
    stream.avail_in = static_cast<uInt>(count);
  }

  std::string input;
  z_stream stream{};
  bool in_member = true;
};

ByteStream::ByteStream(const std::string& path, const std::atomic<bool>& stop,
                       std::function<bool()> interrupted)
    : name_(input_name(path)),
      stop_(&stop),
      interrupted_(std::move(interrupted)),
      // Without O_NONBLOCK, opening a FIFO waits for a writer, and `stop` could not end that wait.
      file_(path == "-" ? ::dup(STDIN_FILENO)
                        : ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
  struct stat status {};
  if (file_.get() < 0 || ::fstat(file_.get(), &status) != 0) {
    fail_with_errno("cannot open " + name_);
  }
  if (S_ISREG(status.st_mode) && ::lseek(file_.get(), 0, SEEK_CUR) == 0) {
    file_size_ = status.st_size;
  }
  if (peek(2) == "\x1F\x8B") {
    inflater_ = std::make_unique<Inflater>(std::exchange(peeked_, {}));
    ended_ = false;
  }
}

ByteStream::~ByteStream() = default;

bool ByteStream::heed_interruption() {
  if (!interrupted_ || file_size_) return false;
  // The signal may have killed the writer in the middle of a number before it reaches this process,
  // so an unfinished line waits a moment for it.
  if (raw_ended_ && in_line_) std::this_thread::sleep_for(patience);
  was_cut_ = interrupted_();
  raw_ended_ = raw_ended_ || was_cut_;
  return was_cut_;
}

/// Returns 0 at the end, and if nothing comes before the deadline.
std::size_t ByteStream::read_raw(char* out, std::size_t count, Clock::time_point deadline) {
  while (!raw_ended_ && !heed_interruption()) {
    if (*stop_) throw IoError("the reading of " + name_ + " was stopped");
    if (!file_size_) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
      if (left.count() <= 0) return 0;
      pollfd request{file_.get(), POLLIN, 0};
      const int ready = ::poll(&request, 1, static_cast<int>(left.count()));
      if (ready < 0 && errno != EINTR) fail_with_errno("cannot read " + name_);
      if (ready <= 0) continue;
    }
    const ssize_t got = ::read(file_.get(), out, count);
    if (got > 0) {
      raw_bytes_ += got;
      in_line_ = out[got - 1] != '\n';
      return got;
    }
    raw_ended_ = got == 0;
    if (raw_ended_) heed_interruption();
    if (got < 0 && errno != EINTR && errno != EAGAIN) fail_with_errno("cannot read " + name_);
  }
  return 0;
}

std::size_t ByteStream::inflate(char* out, std::size_t count, Clock::time_point deadline) {
  Inflater& gzip = *inflater_;
  z_stream& stream = gzip.stream;
  stream.next_out = reinterpret_cast<Bytef*>(out);
  stream.avail_out = static_cast<uInt>(count);
  for (;;) {
    // A file may hold several members, and tape tools pad it with zeros.
    for (; !gzip.in_member && stream.avail_in > 0; ++stream.next_in, --stream.avail_in) {
      gzip.in_member = *stream.next_in != 0 && inflateReset(&stream) == Z_OK;
      if (gzip.in_member) break;
    }
    if (gzip.in_member) {
      const int status = ::inflate(&stream, Z_NO_FLUSH);
      if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
        throw DataError(name_ + ": the gzip data is damaged (" +
                        (stream.msg != nullptr ? stream.msg : zError(status)) + ")");
      }
      gzip.in_member = status != Z_STREAM_END;
    }
    if (stream.avail_out < count) return count - stream.avail_out;
    if (stream.avail_in > 0) continue;
    gzip.offer(read_raw(gzip.input.data(), gzip.input.size(), deadline));
    if (stream.avail_in > 0) continue;
    if (raw_ended_ && gzip.in_member && !was_cut_)
      throw DataError(name_ + ": the gzip data is cut short");
    return 0;
  }
}

std::size_t ByteStream::produce(char* out, std::size_t count) {
  const auto deadline = Clock::now() + patience;
  std::size_t total = 0;
  while (total < count) {
    const std::size_t got = inflater_ ? inflate(out + total, count - total, deadline)
                                      : read_raw(out + total, count - total, deadline);
    if (got == 0) {
      ended_ = raw_ended_;
      break;
    }
    total += got;
  }
  return total;
}

std::size_t ByteStream::read_some(char* out, std::size_t count) {
  const std::size_t copied = peeked_.copy(out, count, taken_);
  taken_ += copied;
  return copied + produce(out + copied, count - copied);
}

std::string_view ByteStream::peek_some(std::size_t count) {
  if (peeked_.size() - taken_ < count && !ended_) {
    peeked_.erase(0, std::exchange(taken_, 0));
    const std::size_t held = peeked_.size();
    peeked_.resize(count);
    peeked_.resize(held + produce(&peeked_[held], count - held));
  }
  return std::string_view(peeked_).substr(taken_);
}

std::string_view ByteStream::peek(std::size_t count) {
  std::string_view bytes = peek_some(count);
  while (bytes.size() < count && !ended_) bytes = peek_some(count);
  return bytes.substr(0, count);
}

std::optional<std::uint64_t> ByteStream::length() const {
  return inflater_ ? std::nullopt : file_size_;
}

void ByteStream::read_at(std::uint64_t offset, char* out, std::size_t count) const {
  for (std::size_t total = 0; total < count;) {
    const ssize_t got =
        ::pread(file_.get(), out + total, count - total, static_cast<off_t>(offset + total));
    if (got == 0) throw DataError(name_ + " is cut short");
    if (got < 0 && errno != EINTR) fail_with_errno("cannot read " + name_);
    total += std::max<ssize_t>(got, 0);
  }
}

double ByteStream::progress() const {
  const std::uint64_t unread = inflater_ ? inflater_->stream.avail_in : peeked_.size() - taken_;
  const std::uint64_t size = std::max({file_size_.value_or(0), raw_bytes_, std::uint64_t{1}});
  return static_cast<double>(raw_bytes_ - unread) / static_cast<double>(size);
}

}  // namespace shoal::io
