#include "row_matcher.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace shoal::io {

std::int64_t unaccounted_rows(const std::vector<TakenFile>& files,
                              const std::vector<Sighting>& sightings, std::int64_t rows) {
  for (const Sighting& seen : sightings) {
    if (seen.is_prefix || seen.end.rows > 0) rows -= files[seen.entry].rows;
  }
  return std::max<std::int64_t>(rows, 0);
}

RowMatcher::RowMatcher(std::vector<TakenFile> files, const HostRows& pending, int width)
    : files_(std::move(files)), may_be_key_(std::bit_ceil(1024 * (files_.size() + 1))) {
  const auto hashes = hash_rows(pending.values, pending.times, pending.size(width));
  const auto sum = [](auto rows) { return std::reduce(rows.begin(), rows.end()); };
  for (int entry = 0; entry < std::ssize(files_); ++entry) {
    const TakenFile& file = files_[entry];
    const Fingerprint& print = file.print;
    Fingerprint& whole = prints_.emplace_back(print);
    whole.append(Fingerprint::of(std::span(hashes).subspan(file.first_pending, file.pending_rows)));
    if (file.rows + file.pending_rows == 0) continue;

    by_path_.emplace(std::pair(file.path, file.object), entry);
    if (whole.rows > 0) index(whole.head[0], Clue::first_row, entry);
    if (print.digest != 0) index(print.digest, Clue::digest, entry);
    if (file.ends_in_line && file.pending_rows == 0 && print.rows > 1) {
      index(print.digest - print.last_rows().back(), Clue::digest_but_one, entry);
    }
    if (Fingerprint::is_telling(whole.first_rows())) index(sum(whole.head), Clue::window, entry);
    if (Fingerprint::is_telling(print.last_rows()))
      index(sum(print.tail), Clue::last_window, entry);
    for (const std::uint64_t mark : whole.marks) {
      if (mark != 0) index(mark, Clue::window, entry);
    }
  }
}

void RowMatcher::index(std::uint64_t key, Clue clue, int entry) {
  leads_.emplace(key, Lead{clue, entry});
  may_be_key_[key & (may_be_key_.size() - 1)] = true;
}

template <class Use>
void RowMatcher::look_up(std::uint64_t key, const Use& use) const {
  if (!may_be_key_[key & (may_be_key_.size() - 1)]) return;
  for (auto [lead, end] = leads_.equal_range(key); lead != end; ++lead) use(lead->second);
}

Sighting& RowMatcher::sighting(int entry) {
  return sightings_.try_emplace(entry, Sighting{entry}).first->second;
}

void RowMatcher::begin(const std::string& path, const std::string& object) {
  end_rows_.clear();
  sightings_.clear();
  growing_.clear();
  just_ended_.clear();
  recent_ = {};
  window_ = digest_ = 0;
  kept_ = rows_ = 0;
  if (path == "-") return;
  for (auto [same, end] = by_path_.equal_range({path, object}); same != end; ++same) {
    const int entry = same->second;
    const TakenFile& file = files_[entry];
    const Fingerprint& whole = prints_[entry];
    Sighting& seen = sighting(entry);
    seen.has_same_path = true;
    // A store of format 1 cannot tell, so the path must do.
    seen.shares_rows = whole.rows == 0 && whole.digest != 0;
    // Rows that were all skipped, or a lone unfinished line, leave nothing to compare.
    seen.is_prefix = file.print.digest == 0 && whole.rows <= (file.ends_in_line ? 1 : 0);
    if (seen.is_prefix) just_ended_.push_back(entry);
    if (file.ends_in_line && file.pending_rows == 0 && whole.rows == 1) growing_.push_back(entry);
    for (const auto rows : {whole.first_rows(), file.print.last_rows()}) {
      for (const std::uint64_t hash : rows) end_rows_.emplace(hash, entry);
    }
  }
}

void RowMatcher::add(const Chunk& chunk) {
  const auto hashes = hash_rows(chunk.values, chunk.times, chunk.rows());
  auto skipped = chunk.skipped.begin();
  std::int64_t position = 0;
  for (const std::uint64_t hash : hashes) {
    for (; skipped != chunk.skipped.end() && *skipped == position; ++skipped) ++position;
    add_row(hash, rows_ + ++position);
  }
  rows_ += chunk.input_rows;
}

void RowMatcher::extend(Sighting& seen, std::int64_t last) const {
  const TakenFile& file = files_[seen.entry];
  // A store of format 1 does not say how many of the last rows were skipped.
  const bool is_known = file.print.rows > 0 || file.print.digest == 0;
  const std::int64_t skipped = is_known ? file.skipped_at_end : file.rows - seen.prefix.rows;
  seen.still_skipped = std::max<std::int64_t>(std::min(skipped, last - seen.prefix.rows), 0);
  seen.prefix.rows += seen.still_skipped;
}

/// `number` counts the input's rows from 1.
void RowMatcher::add_row(std::uint64_t hash, std::int64_t number) {
  for (const int entry : just_ended_) extend(sighting(entry), number - 1);
  just_ended_.clear();
  window_ += hash - std::exchange(recent_[kept_++ % recent_.size()], hash);
  digest_ += hash;
  const Place here{number, digest_};
  const auto ends_prefix = [&](int entry, bool line_has_grown) {
    Sighting& seen = sighting(entry);
    seen.is_prefix = true;
    seen.prefix = here;
    seen.line_has_grown = line_has_grown;
    if (std::ranges::count(just_ended_, entry) == 0) just_ended_.push_back(entry);
  };
  for (const int entry : growing_) ends_prefix(entry, true);
  growing_.clear();
  look_up(digest_, [&](Lead lead) {
    if (lead.clue == Clue::digest) ends_prefix(lead.entry, false);
    if (lead.clue == Clue::digest_but_one) growing_.push_back(lead.entry);
    // All rows of such an entry are pending, and will be read again.
    if (lead.clue == Clue::first_row && kept_ == 1 && files_[lead.entry].print.rows == 0) {
      Sighting& seen = sighting(lead.entry);
      if (!std::exchange(seen.is_prefix, true)) extend(seen, number - 1);
    }
  });
  look_up(window_, [&](Lead lead) {
    if (lead.clue != Clue::window && lead.clue != Clue::last_window) return;
    Sighting& seen = sighting(lead.entry);
    seen.last_window = number;
    if (lead.clue == Clue::last_window) seen.end = here;
  });
  if (end_rows_.empty()) return;
  for (auto [same, end] = end_rows_.equal_range(hash); same != end; ++same) {
    Sighting& seen = sighting(same->second);
    const auto last = files_[same->second].print.last_rows();
    seen.shares_rows = true;
    if (seen.end.rows == 0 && !last.empty() && hash == last.back()) seen.end = here;
  }
}

std::vector<Sighting> RowMatcher::sightings() const {
  std::vector<Sighting> all;
  for (const auto& [entry, seen] : sightings_) {
    all.push_back(seen);
    if (std::ranges::count(just_ended_, entry) > 0) extend(all.back(), rows_);
  }
  return all;
}

std::vector<int> RowMatcher::beginning_with(std::uint64_t hash) const {
  std::vector<int> entries;
  look_up(hash, [&](Lead lead) {
    if (lead.clue == Clue::first_row) entries.push_back(lead.entry);
  });
  return entries;
}

}  // namespace shoal::io
