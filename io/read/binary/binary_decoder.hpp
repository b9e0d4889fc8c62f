#pragma once

#include "read/binary/coding.hpp"
#include "read/binary/element.hpp"
#include "read/decoder.hpp"

namespace shoal::io {

/// The base of the binary formats, which hold a table of typed values. The table is stored in
/// parts, each a row-major array of some of its columns. A matrix in C order is one part, one in
/// Fortran order has a part for each column, and HDF5 has at least one for each dataset.
class BinaryDecoder : public Decoder {
 public:
  std::vector<ColumnProfile> profile() override;
  bool holds_dates(int column) override;
  void select(const Selection& selection) override;
  bool fetch(Block& block) override;
  void split(std::int64_t bytes, std::int64_t share_rows) override;
  bool pass() override;
  [[nodiscard]] double progress() const override;
  void decode(const Block& block, ParsedBlock& parsed) const override;

 protected:
  struct Field {
    Element element;
    std::size_t part = 0;
    std::size_t offset = 0;  ///< within a row of the part
    /// This is set if the stored numbers are not the values. All fields of a part share it.
    const Coding* coding = nullptr;

    /// Tells whether the field holds numbers that stand for dates.
    [[nodiscard]] bool counts_time() const { return coding != nullptr && coding->time; }
    /// Works as to_doubles() does, and then applies the coding.
    void to_values(const char* from, std::size_t from_stride, std::size_t rows, std::size_t run,
                   double* to, std::size_t to_stride) const;
    [[nodiscard]] double to_date(const char* from) const;
    [[nodiscard]] std::string to_label(const char* from) const;
  };

  /// A format's constructor then sets schema.input, rows_ and row_bytes_, calls add_column() for
  /// each column, and checks that a file is as long as its header says.
  explicit BinaryDecoder(const ReadOptions& options) : block_bytes_(options.block_bytes) {}

  /// Reads `count` rows of a part from row `first`. The sample is read first, and then all rows in
  /// order, except those that pass() skips. So the sample must not use up the rows of a pipe.
  virtual void read(std::size_t part, std::int64_t first, std::int64_t count, char* out,
                    bool sample) = 0;
  /// Returns how many of the next `count` rows can be read. An interrupted pipe has fewer.
  virtual std::int64_t available(std::int64_t count) = 0;
  /// Reads a part that holds text of varying length, and so takes no bytes in a block.
  virtual std::vector<std::string> read_text(std::size_t /*part*/, std::int64_t /*first*/,
                                             std::int64_t /*count*/) {
    return {};
  }

  void add_column(std::string name, Field field);
  /// Names column `index` of a matrix that stands among other columns: "x_1", "x_2".
  static std::string numbered(const std::string& name, std::uint64_t index) {
    return name + "_" + std::to_string(index + 1);
  }

  std::int64_t rows_ = 0;
  std::vector<std::size_t> row_bytes_;  ///< for each part

 private:
  /// Says which parts a block holds. They lie one after the other.
  struct Packing {
    std::vector<std::size_t> parts;
    std::vector<std::size_t> start;  ///< for each part: the bytes per row of the parts before it
    std::size_t row_bytes = 0;
  };

  /// A run of decoded columns that also lie side by side in a part.
  struct ColumnRun {
    std::size_t first = 0;
    std::size_t count = 0;
  };

  void find_runs();
  [[nodiscard]] Packing pack(const std::vector<int>& columns) const;
  void load(const Packing& packing, Block& block, bool sample);
  [[nodiscard]] const char* address(const Packing& packing, const Block& block, int column) const;
  void decode_dates(const Block& block, std::vector<double>& values) const;
  /// Drops the rows that hold a missing value or one out of range.
  void keep_rows(const Block& block, ParsedBlock& parsed) const;
  void keep_cells(const Block& block, Chunk& chunk) const;
  /// Labels the rows that are kept.
  void add_labels(const Block& block, ParsedBlock& parsed) const;

  std::size_t block_bytes_;
  std::vector<Field> fields_;
  Selection selection_;
  std::vector<int> decoded_;
  std::vector<ColumnRun> runs_;
  Packing packing_;
  std::int64_t block_rows_ = 0;
  std::int64_t fetched_ = 0;
};

}  // namespace shoal::io
