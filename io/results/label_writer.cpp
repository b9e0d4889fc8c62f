#include "label_writer.hpp"

namespace shoal::io {

LabelWriter::LabelWriter(OutputFile& out, bool with_outliers)
    : out_(&out), with_outliers_(with_outliers) {
  csv_.text("row").text("cluster");
  if (with_outliers) csv_.text("outlier");
  csv_.end_row();
  out.write(csv_.take_rows());
}

void LabelWriter::write(const RowLabels& labels) {
  constexpr std::int64_t rows_in_memory = 1 << 16;
  auto skipped = labels.skipped.begin();
  std::size_t kept = 0;
  for (std::int64_t at = 0; at < std::ssize(labels.clusters) + std::ssize(labels.skipped); ++at) {
    const bool is_skipped = skipped != labels.skipped.end() && *skipped == at;
    const int cluster = is_skipped ? -1 : labels.clusters[kept++];
    if (is_skipped) ++skipped;
    csv_.integer(++rows_);
    if (cluster < 0) {
      csv_.empty();
      if (with_outliers_) csv_.empty();
      ++unlabelled_;
    } else {
      csv_.integer(cluster);
      if (with_outliers_) csv_.integer(labels.outliers[kept - 1]);
    }
    csv_.end_row();
    if (rows_ % rows_in_memory == 0) out_->write(csv_.take_rows());
  }
  out_->write(csv_.take_rows());
}

}  // namespace shoal::io
