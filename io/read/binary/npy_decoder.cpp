#include <limits>
#include <shoal/errors.hpp>

#include <shoal/io/messages.hpp>
#include "read/binary/binary_decoder.hpp"
#include "read/binary/npy_header.hpp"
#include "read/formats.hpp"

namespace shoal::io {
namespace {

class NpyDecoder : public BinaryDecoder {
 public:
  NpyDecoder(std::unique_ptr<ByteStream> stream, const NpyHeader& header,
             const ReadOptions& options)
      : BinaryDecoder(options), stream_(std::move(stream)), start_(header.bytes) {
    schema.input = stream_->name();
    const bool matrix = header.shape.size() == 2 && !header.structured;
    require_rank(header.shape.size(), matrix ? 2 : 1, 1);
    by_column_ = matrix && header.fortran_order && header.shape[1] > 1;
    if (by_column_ && !stream_->length()) {
      throw DataError(schema.input +
                      ": an array in Fortran order needs a plain file, not a pipe or gzip");
    }
    std::size_t row_bytes = 0;
    for (const NpyHeader::Member& member : header.members) {
      require_rank(member.shape.size(), 1, 0);
      const std::uint64_t count = matrix                 ? header.shape[1]
                                  : member.shape.empty() ? 1
                                                         : member.shape[0];
      require_column_limit(schema.input, count);
      // An aligned structure has fields without a name for its padding.
      const bool padding = header.structured && member.name.empty();
      for (std::uint64_t k = 0; k < count; ++k, row_bytes += member.element.size) {
        if (padding) continue;
        add_column(member.shape.empty() ? member.name : numbered(member.name, k),
                   by_column_ ? Field{member.element, k, 0} : Field{member.element, 0, row_bytes});
      }
    }
    if (row_bytes == 0 || row_bytes > max_line_bytes) {
      throw DataError(schema.input + " has rows of " + std::to_string(row_bytes) +
                      " bytes; the limit is 1 to " + std::to_string(max_line_bytes));
    }
    row_bytes_.assign(by_column_ ? header.shape[1] : 1,
                      by_column_ ? header.members[0].element.size : row_bytes);
    const std::uint64_t room =
        stream_->length().value_or(std::numeric_limits<std::int64_t>::max()) - start_;
    if (header.shape[0] > room / row_bytes) fail_short();
    if (stream_->length() && header.shape[0] * row_bytes < room) fail_long();
    rows_ = static_cast<std::int64_t>(header.shape[0]);
  }

 private:
  void require_rank(std::size_t rank, std::size_t most, std::size_t least) const {
    if (rank >= least && rank <= most) return;
    throw DataError(schema.input + " holds an array of " +
                    counted(static_cast<std::int64_t>(rank), "dimension") +
                    "; reshape it to one row a point");
  }

  [[noreturn]] void fail_short() const {
    throw DataError(schema.input + " is cut short: its header claims more rows than it holds");
  }

  /// Repeated calls of numpy.save on one file leave several arrays in it.
  [[noreturn]] void fail_long() const {
    throw DataError(schema.input + " holds more data than its header claims");
  }

  std::int64_t available(std::int64_t count) override {
    if (stream_->length()) return count;
    const std::size_t bytes = stream_->peek(count * row_bytes_[0]).size();
    return stream_->was_cut() ? static_cast<std::int64_t>(bytes / row_bytes_[0]) : count;
  }

  void read(std::size_t part, std::int64_t first, std::int64_t count, char* out,
            bool sample) override {
    const std::size_t bytes = count * row_bytes_[part];
    if (stream_->length()) {
      return stream_->read_at(start_ + (part * rows_ + first) * row_bytes_[part], out, bytes);
    }
    if (stream_->peek(bytes).copy(out, bytes) < bytes) fail_short();
    if (sample) return;
    stream_->skip(bytes);
    // Reading on to the end also makes zlib verify the checksum.
    if (first + count == rows_ && !stream_->peek(1).empty()) fail_long();
  }

  std::unique_ptr<ByteStream> stream_;
  std::uint64_t start_;
  bool by_column_ = false;
};

}  // namespace

std::unique_ptr<Decoder> open_npy(std::unique_ptr<ByteStream> stream, const ReadOptions& options) {
  const NpyHeader header = read_npy_header(*stream);
  if (!header.shape.empty() && header.shape[0] == 0 && stream->peek(1).empty()) return nullptr;
  return std::make_unique<NpyDecoder>(std::move(stream), header, options);
}

}  // namespace shoal::io
