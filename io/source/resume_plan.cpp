#include "resume_plan.hpp"

#include <algorithm>
#include <set>
#include <shoal/io/messages.hpp>

namespace shoal::io {
namespace {

/// Gives each entry of the earlier runs to at most one input. Inputs are still told apart if they
/// hold the same rows, so that a file that is named twice is also taken twice after a kill.
class Planner {
 public:
  Planner(const std::vector<InputSurvey>& surveys, int width, SourcePosition& position,
          const Diagnostics& diagnostics)
      : surveys_(surveys),
        width_(width),
        position_(position),
        diagnostics_(diagnostics),
        claims_(surveys.size()),
        is_claimed_(position.files.size()),
        has_grown_(position.files.size()) {
    for (const TakenFile& file : position.files) {
      if (file.rows + file.pending_rows == 0) untouched_.emplace(file.path, file.object);
    }
    // A rotated log is known under its new name, and the file that has its old name is new.
    for (const bool needs_same_path : {true, false}) {
      for (std::size_t i = 0; i < surveys.size(); ++i) claim(i, needs_same_path);
    }
  }

  InputPlan plan(std::size_t i, Overlap overlap) {
    const InputSurvey& input = surveys_[i];
    const bool is_repeated = !named_.emplace(input.path, input.object).second;
    if (!claims_[i] && (is_repeated || untouched_.contains({input.path, input.object}))) {
      if (longest_match(input, [](const Sighting&) { return true; })) return fresh(input, {});
    }
    const Sighting* const match =
        claims_[i] ? claims_[i] : longest_match(input, [](const Sighting&) { return true; });
    const Place taken = match != nullptr ? match->prefix : Place{};
    const bool goes_on = input.rows > taken.rows;

    const Sighting* conflict = unexplained(input, match);
    if (match != nullptr && goes_on && std::exchange(has_grown_[match->entry], 1) != 0) {
      conflict = match;
    }
    if (conflict != nullptr) return settle(input, *conflict, taken, overlap);
    if (match == nullptr) return fresh(input, {});

    TakenFile& file = position_.files[match->entry];
    if (match->line_has_grown) {
      diagnostics_.warn(input_name(input.name) + ", row " +
                        std::to_string(taken.rows - match->still_skipped) +
                        ", was unfinished when the stream took it, and counts as it was then");
    }
    if (goes_on) forget_last_rows(*match, width_, position_);
    if (!claims_[i]) return fresh(input, taken);
    file.path = input.path;
    file.object = input.object;
    return passing(input, match->entry, taken);
  }

 private:
  template <class Test>
  static const Sighting* longest_match(const InputSurvey& input, const Test& test) {
    const Sighting* best = nullptr;
    for (const Sighting& seen : input.sightings) {
      if (!seen.is_prefix || !test(seen)) continue;
      if (best == nullptr || seen.prefix.rows > best->prefix.rows) best = &seen;
    }
    return best;
  }

  void claim(std::size_t i, bool needs_same_path) {
    if (claims_[i] != nullptr) return;
    const Sighting* const best = longest_match(surveys_[i], [&](const Sighting& seen) {
      return is_claimed_[seen.entry] == 0 && (seen.has_same_path || !needs_same_path);
    });
    if (best == nullptr) return;
    const auto any = [](const Sighting&) { return true; };
    if (!needs_same_path && best->prefix.rows < longest_match(surveys_[i], any)->prefix.rows)
      return;
    claims_[i] = best;
    is_claimed_[best->entry] = 1;
  }

  /// Returns a sighting of taken rows that the match does not account for, if there is one.
  [[nodiscard]] const Sighting* unexplained(const InputSurvey& input, const Sighting* match) const {
    for (const Sighting& seen : input.sightings) {
      if (seen.is_prefix) continue;
      if (seen.last_window > (match != nullptr ? match->prefix.rows : 0) &&
          !(match != nullptr && match->has_same_path && is_claimed_[seen.entry] != 0)) {
        return &seen;
      }
      if (match == nullptr && seen.shares_rows && is_claimed_[seen.entry] == 0) return &seen;
    }
    return nullptr;
  }

  InputPlan settle(const InputSurvey& input, const Sighting& conflict, Place taken,
                   Overlap overlap) {
    Place last = taken;
    for (const Sighting& seen : input.sightings) {
      if (seen.end.rows > last.rows) last = seen.end;
    }
    const bool can_skip = !conflict.is_prefix && conflict.end.rows > 0;
    const std::int64_t others = unaccounted_rows(position_.files, input.sightings, last.rows);
    const std::string loss =
        others > 0 ? " and so leaves out " + counted(others, "new row") + " or more" : "";
    if (overlap == Overlap::take) return fresh(input, {});
    if (overlap == Overlap::skip && can_skip) {
      for (const Sighting& seen : input.sightings) {
        if (seen.end.rows > 0) forget_last_rows(seen, width_, position_);
      }
      diagnostics_.warn("--overlap skip passes over " + counted(last.rows, "row") + " of " +
                        input_name(input.name) + ", whatever has changed in them" + loss);
      position_.input.rows += others;
      position_.input.skipped_rows += others;
      return {fresh(input, {}).entry, last.rows, last.digest};
    }
    const TakenFile& file = position_.files[conflict.entry];
    const std::string source = conflict.has_same_path ? "it" : input_name(file.path);
    const std::string start = input_name(input.name) +
                              (conflict.is_prefix ? " and another input both go on from the "
                                                  : " has changed within the ") +
                              counted(file.rows, "row") + " that were taken from " + source + "; ";
    throw DataError(start + "--force in place of --resume starts afresh, " +
                    (can_skip ? "--overlap skip goes on after the last of those rows" + loss
                              : "leaving it out will do if it has no new rows") +
                    ", and --overlap take adds all its rows as new ones");
  }

  InputPlan fresh(const InputSurvey& input, Place taken) {
    position_.files.push_back({input.path, input.object});
    return passing(input, static_cast<int>(position_.files.size()) - 1, taken);
  }

  [[nodiscard]] InputPlan passing(const InputSurvey& input, int entry, Place taken) const {
    if (taken.rows > 0) {
      diagnostics_.note("passing over " + counted(taken.rows, "row") + " of " +
                        input_name(input.name) + ", which the stream has taken");
    }
    return {entry, taken.rows, taken.digest};
  }

  using Name = std::pair<std::string, std::string>;

  const std::vector<InputSurvey>& surveys_;
  int width_;
  SourcePosition& position_;
  const Diagnostics& diagnostics_;
  std::vector<const Sighting*> claims_;
  std::vector<char> is_claimed_;
  std::vector<char> has_grown_;
  std::set<Name> untouched_;  ///< inputs that an earlier run was given, but did not come to
  std::set<Name> named_;
};

}  // namespace

void forget_last_rows(const Sighting& seen, int width, SourcePosition& position) {
  TakenFile& entry = position.files[seen.entry];
  const std::int64_t skipped = std::max<std::int64_t>(entry.skipped_at_end - seen.still_skipped, 0);
  entry.skipped_at_end -= skipped;
  entry.rows -= skipped;
  position.input.rows -= skipped;
  position.input.skipped_rows -= skipped;

  const std::int64_t first = std::exchange(entry.first_pending, 0);
  const std::int64_t count = std::exchange(entry.pending_rows, 0);
  if (count == 0) return;
  HostRows others;
  for (std::int64_t i = 0; i < position.pending.size(width); ++i) {
    if (i < first || i >= first + count) others.append(position.pending, i, width);
  }
  position.pending = std::move(others);
  for (TakenFile& file : position.files) {
    if (file.first_pending > first) file.first_pending -= count;
  }
}

std::vector<InputPlan> plan_resume(const std::vector<InputSurvey>& surveys, Overlap overlap,
                                   int width, SourcePosition& position,
                                   const Diagnostics& diagnostics) {
  const auto earlier = std::ssize(position.files);
  Planner planner(surveys, width, position, diagnostics);
  std::vector<InputPlan> plans;
  for (std::size_t i = 0; i < surveys.size(); ++i) plans.push_back(planner.plan(i, overlap));

  // Entries of inputs that an earlier run did not come to have served their purpose.
  std::vector<char> is_used(position.files.size());
  for (const InputPlan& plan : plans) is_used[plan.entry] = 1;
  std::vector<int> places;
  std::vector<TakenFile> kept;
  for (TakenFile& file : position.files) {
    const auto k = std::ssize(places);
    places.push_back(static_cast<int>(kept.size()));
    if (k >= earlier || is_used[k] != 0 || file.rows + file.pending_rows > 0) {
      kept.push_back(std::move(file));
    }
  }
  position.files = std::move(kept);
  for (InputPlan& plan : plans) plan.entry = places[plan.entry];
  return plans;
}

}  // namespace shoal::io
