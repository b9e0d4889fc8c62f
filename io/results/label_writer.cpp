#include "label_writer.hpp"

#include <algorithm>
#include <limits>

#include "reports.hpp"

namespace shoal::io {

LabelWriter::LabelWriter(Output out, std::vector<Field> fields,
                         const std::vector<std::string>& kept_names, std::int64_t rows_before)
    : out_(std::move(out)),
      fields_(std::move(fields)),
      kept_width_(kept_names.size()),
      rows_(rows_before) {
  std::vector<std::string> names = {"row", "cluster"};
  for (const Field field : fields_) names.emplace_back(field == Field::score ? "score" : "outlier");
  write_header(csv_, names, named_columns(kept_names, static_cast<int>(kept_width_)), "input_");
  out_(csv_.take_rows());
}

void LabelWriter::write(const RowLabels& labels) {
  constexpr std::int64_t rows_in_memory = 1 << 16;
  constexpr double greatest_score = std::numeric_limits<float>::max();
  auto skipped = labels.skipped.begin();
  std::size_t next = 0;
  for (std::int64_t at = 0; at < std::ssize(labels.clusters) + std::ssize(labels.skipped); ++at) {
    const bool is_skipped = skipped != labels.skipped.end() && *skipped == at;
    const int cluster = is_skipped ? -1 : labels.clusters[next++];
    if (is_skipped) ++skipped;
    csv_.integer(++rows_);
    cluster < 0 ? csv_.empty() : csv_.integer(cluster);
    unlabelled_ += cluster < 0 ? 1 : 0;
    for (const Field field : fields_) {
      if (cluster < 0) {
        csv_.empty();
      } else if (field == Field::score) {
        csv_.short_number(static_cast<float>(std::min(labels.scores[next - 1], greatest_score)));
      } else {
        csv_.integer(labels.outliers[next - 1]);
      }
    }
    for (std::size_t k = 0; k < kept_width_; ++k)
      kept_.empty() ? csv_.empty() : csv_.text(kept_[k]);
    if (!kept_.empty()) kept_ = kept_.subspan(kept_width_);
    csv_.end_row();
    if (rows_ % rows_in_memory == 0) out_(csv_.take_rows());
  }
  out_(csv_.take_rows());
}

}  // namespace shoal::io
