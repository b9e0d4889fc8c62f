#include <algorithm>
#include <shoal/detail/message.hpp>
#include <shoal/diagnostics.hpp>
#include <utility>

namespace shoal {

struct Diagnostics::Log {
  MessageHandler on_message;
  ProgressHandler on_progress;
  Activity activity = Activity::reading;
  std::vector<std::pair<Severity, std::string>> entries;
  std::size_t collected = 0;  ///< the entries that rank 0 has been sent
};

Diagnostics::Diagnostics(MessageHandler on_message, ProgressHandler on_progress)
    : log_(std::make_shared<Log>(Log{std::move(on_message), std::move(on_progress)})) {}

void Diagnostics::add(Severity severity, const std::string& text) const {
  log_->entries.emplace_back(severity, text);
  if (log_->on_message) log_->on_message(severity, text);
}

void Diagnostics::add_unless_known(Severity severity, const std::string& text) const {
  if (std::ranges::count(log_->entries, std::pair(severity, text)) == 0) add(severity, text);
}

void Diagnostics::note(const std::string& text) const { add_unless_known(Severity::note, text); }

void Diagnostics::warn(const std::string& text) const { add(Severity::warning, text); }

std::vector<std::string> Diagnostics::warnings() const {
  std::vector<std::string> texts;
  for (const auto& [severity, text] : log_->entries) {
    if (severity == Severity::warning) texts.push_back(text);
  }
  return texts;
}

void Diagnostics::begin(Activity activity) const {
  log_->activity = activity;
  progress(0, std::nullopt);
}

void Diagnostics::progress(std::int64_t rows, std::optional<double> share) const {
  if (log_->on_progress) log_->on_progress({log_->activity, rows, share});
}

Diagnostics Diagnostics::branch() const {
  Diagnostics other;
  *other.log_ = *log_;
  return other;
}

void Diagnostics::collect(const HostCommunicator& ranks) const {
  std::vector<Severity> severities;
  std::vector<std::string> texts;
  for (; ranks.rank() > 0 && log_->collected < log_->entries.size(); ++log_->collected) {
    severities.push_back(log_->entries[log_->collected].first);
    texts.push_back(log_->entries[log_->collected].second);
  }
  detail::Message own;
  own.write(severities, texts);
  detail::Message all(ranks.joined(own.bytes()));
  for (int rank = 0; ranks.rank() == 0 && rank < ranks.size(); ++rank) {
    all.read(severities, texts);
    for (std::size_t i = 0; i < texts.size(); ++i) add_unless_known(severities[i], texts[i]);
  }
}

}  // namespace shoal
