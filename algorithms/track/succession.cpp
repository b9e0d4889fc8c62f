#include "succession.hpp"

#include "common_drift.hpp"
#include "line_tests.hpp"

namespace shoal::detail {
namespace {

/// A cluster with less than this share of its usual weight is absent, and one that inherits less
/// than this share of its weight is new.
constexpr double least_share = 0.25;
/// These log-likelihood ratios settle an event.
constexpr double enough_for_valley = 6;
constexpr double enough_for_birth = 10;
constexpr double enough_for_death = 12;

int nearest_of(std::span<const double> point, const std::vector<std::vector<double>>& means) {
  const auto distance = [&](const std::vector<double>& mean) {
    return squared_distance(point, mean);
  };
  return static_cast<int>(std::ranges::min_element(means, {}, distance) - means.begin());
}

/// Tells whether nearly every point is nearest to the mean of its own group.
bool are_compact(const Grouped& groups, const std::vector<std::vector<double>>& means) {
  int strays = 0;
  for (int i = 0; i < groups.cloud.size(); ++i)
    strays += nearest_of(groups.cloud.point(i), means) == groups.group[i] ? 0 : 1;
  return strays <= groups.cloud.size() / 10;
}

/// Divides rows among the earlier groups that they continue. Compact groups may have moved, so
/// k-means follows them. Those of other shapes keep the rows that are nearest to their own.
std::vector<int> divide_among(const ExecutionSpace& exec, const Cloud& rows,
                              const Grouped& earlier) {
  constexpr int iterations = 4;
  std::vector<std::vector<double>> means;
  for (const Cloud& part : earlier.parts()) means.push_back(part.mean());
  if (!are_compact(earlier, means)) return earlier.nearest_groups(exec, rows);
  std::vector<int> group(rows.size());
  for (int iteration = 0; iteration < iterations; ++iteration) {
    for (int i = 0; i < rows.size(); ++i) group[i] = nearest_of(rows.point(i), means);
    const std::vector<Cloud> parts = rows.divided(group, earlier.groups);
    for (int g = 0; g < earlier.groups; ++g) {
      if (parts[g].size() > 0) means[g] = parts[g].mean();
    }
  }
  return group;
}

/// Returns the log-likelihood ratio of the rows `later` having started after the rows `earlier`.
/// Both are ascending indices.
double evidence_of_succession(const std::vector<int>& earlier, const std::vector<int>& later) {
  const double first = std::floor(static_cast<double>(later.size()) / 10);
  const int start = later[static_cast<std::size_t>(first)];
  const auto before =
      static_cast<double>(std::ranges::lower_bound(earlier, start) - earlier.begin());
  const double after = static_cast<double>(earlier.size()) - before;
  const double rest = static_cast<double>(later.size()) - first;
  return evidence_of_difference(before, before + first, after, after + rest);
}

Grouped clouds_of(const std::vector<Track>& tracks, Cloud Track::*cloud) {
  Grouped all;
  for (const Track& track : tracks) all.add(track.*cloud);
  return all;
}

class Follower {
 public:
  Follower(const ExecutionSpace& exec, const PeriodClusters& period, std::vector<Track>& tracks)
      : exec_(exec),
        period_(period),
        tracks_(tracks),
        earlier_(static_cast<int>(tracks.size())),
        rows_(period.rows.cloud.rows()),
        overlap_(exec, period.rows, clouds_of(tracks, &Track::cloud)),
        members_(period.rows.groups),
        taken_(tracks.size()),
        result_{std::vector<int>(period.rows.cloud.size(), -1)} {
    for (int i = 0; i < period.rows.cloud.size(); ++i) members_[period.rows.group[i]].push_back(i);
  }

  Succession run() && {
    std::vector<std::vector<int>> heirs(period_.rows.groups);
    for (int t = 0; t < earlier_; ++t) {
      const int c = overlap_.destination(t);
      if (c >= 0 && (overlap_.source(c) == t || has_part_in(c, t) || had_part_in(c, t)))
        heirs[c].push_back(t);
    }
    std::vector<std::vector<int>> offshoots(earlier_);
    for (int c = 0; c < period_.rows.groups; ++c) {
      if (!heirs[c].empty()) {
        share_out(c, heirs[c]);
      } else if (must_wait(c)) {
        waiting_.push_back(overlap_.source(c));
      } else if (const int parent = parent_or_birth(c); parent >= 0) {
        offshoots[parent].push_back(c);
      }
    }
    for (int t = 0; t < earlier_; ++t) tracks_[t].is_waiting = std::ranges::count(waiting_, t) > 0;
    for (int c = 0; c < period_.rows.groups; ++c) try_merges(c, heirs[c]);
    for (int t = 0; t < earlier_; ++t) try_splits(t, offshoots[t]);
    for (int t = 0; t < earlier_; ++t) try_death(t);
    return std::move(result_);
  }

 private:
  void give(int c, int t) {
    for (const int row : members_[c]) result_.owner[row] = t;
    taken_[t].append(overlap_.cluster(c));
  }

  /// Starts a track with the rows of a cluster, and returns its index.
  int begin(int c, EventKind kind, int other) {
    const auto t = static_cast<int>(tracks_.size());
    tracks_.emplace_back();
    taken_.emplace_back();
    give(c, t);
    result_.events.push_back({0, kind, t, other});
    return t;
  }

  /// Returns the baselines' rows that are nearest to a cluster. They are chosen by place and not by
  /// track, so that a border that has moved by chance is no change.
  const Cloud& baseline_at(int c) {
    if (baselines_.empty()) {
      const Cloud all = clouds_of(tracks_, &Track::baseline).cloud;
      baselines_ = all.divided(period_.rows.nearest_groups(exec_, all), period_.rows.groups);
    }
    return baselines_[c];
  }

  const Overlap& since_baselines() {
    if (!since_baselines_) {
      Grouped all;
      for (int t = 0; t < earlier_; ++t) all.add(tracks_[t].baseline);
      since_baselines_.emplace(exec_, period_.rows, all);
    }
    return *since_baselines_;
  }

  [[nodiscard]] bool has_stayed(int t) const {
    return touch(tracks_[t].cloud, tracks_[t].baseline);
  }

  /// Returns which of these tracks has taken the rows that are nearest to a cloud.
  [[nodiscard]] int nearest_track(const Cloud& cloud, const std::vector<int>& among) const {
    std::vector<std::vector<double>> means;
    for (const int t : among) means.push_back(taken_[t].mean());
    return among[nearest_of(cloud.mean(), means)];
  }

  [[nodiscard]] bool has_part_in(int c, int t) const {
    return overlap_.weight_from(c, t) >= least_share * tracks_[t].share;
  }

  /// Where a neighbour has taken over a track's rows, only its baseline shows that they are its
  /// own.
  [[nodiscard]] bool had_part_in(int c, int t) {
    return has_stayed(t) && since_baselines().weight_from(c, t) >= least_share * tracks_[t].share;
  }

  /// Divides a cluster among the tracks that go to it. A sample may be cut in the wrong place, so
  /// a track that goes elsewhere also gets back a large part of its own.
  void share_out(int c, std::vector<int> heirs) {
    for (int t = 0; t < earlier_; ++t) {
      const int elsewhere = overlap_.destination(t);
      if (elsewhere >= 0 && elsewhere != c && has_part_in(c, t) && overlap_.inherited(c, t) > 0)
        heirs.push_back(t);
    }
    if (heirs.size() == 1) return give(c, heirs.front());
    Grouped earlier;
    for (const int t : heirs) earlier.add(tracks_[t].cloud);
    const Cloud& rows = overlap_.cluster(c);
    const std::vector<int> group = divide_among(exec_, rows, earlier);
    for (int i = 0; i < rows.size(); ++i) {
      result_.owner[members_[c][i]] = heirs[group[i]];
      taken_[heirs[group[i]]].append(rows.point(i), rows.weights[i]);
    }
  }

  /// A period in which clusters suddenly split or merge holds both the old ones and the new. So a
  /// cluster waits for one period if it starts in the middle of one, beside a track.
  [[nodiscard]] bool must_wait(int c) const {
    const int t = overlap_.source(c);
    const int old = overlap_.destination(t);
    return !tracks_[t].is_waiting && old >= 0 &&
           touch(overlap_.cluster(c), overlap_.cluster(old)) &&
           evidence_of_succession(members_[old], members_[c]) >= enough_for_birth;
  }

  /// Merges those of the tracks that go to a cluster that have no valley between them.
  void try_merges(int c, std::vector<int> heirs) {
    if (heirs.size() == 1) tracks_[heirs.front()].merge_evidence /= 2;
    std::erase_if(heirs, [&](int t) { return taken_[t].size() == 0; });
    if (heirs.size() < 2) return;
    std::ranges::stable_sort(heirs, {},
                             [&](int t) { return std::pair(tracks_[t].share, -tracks_[t].id); });
    for (const int t : std::vector(heirs.begin(), heirs.end() - 1)) {
      std::vector<int> others = heirs;
      std::erase(others, t);
      const int into = nearest_track(taken_[t], others);
      const Line line(taken_[into], taken_[t]);
      double& evidence = tracks_[t].merge_evidence;
      evidence = line.differ(baseline_at(c), overlap_.cluster(c))
                     ? std::max(evidence + line.evidence_of_bridge(), 0.0)
                     : 0;
      // A few hundred rows cannot give much evidence, however well the clusters have merged.
      if (evidence < std::clamp(rows_ / 100, enough_for_valley / 2, enough_for_valley)) continue;
      std::ranges::replace(result_.owner, t, into);
      taken_[into].append(taken_[t]);
      merged_into_[t] = into;
      result_.events.push_back({0, EventKind::merge, t, into});
      heirs = others;
    }
  }

  /// For a cluster to which no track goes, returns the track that it has left. If there is none, it
  /// returns -1, and starts a track unless the cluster is too small to be sure of.
  int parent_or_birth(int c) {
    const int parent = overlap_.source(c);
    const double inherited = overlap_.inherited(c, parent);
    const double weight = overlap_.cluster(c).weight();
    if (inherited >= least_share * weight) return parent;
    if (const int first = since_baselines().source(c);
        has_stayed(first) && since_baselines().inherited(c, first) >= least_share * weight)
      return first;
    const double enough = std::min(enough_for_birth, rows_ / 12);
    if (evidence_of_difference(inherited * rows_, rows_, weight * rows_, rows_) >= enough) {
      begin(c, EventKind::birth, -1);
      return -1;
    }
    return inherited > 0 ? parent : -1;
  }

  /// Gives the clusters that have left a track either tracks of their own, or back to it. The
  /// nearest go first, so that no valley is seen where one of them lies.
  void try_splits(int t, std::vector<int> offshoots) {
    double& evidence = tracks_[t].split_evidence;
    const double earlier = std::exchange(evidence, evidence / 2);
    if (offshoots.empty()) return;
    int parent = t;
    while (merged_into_.contains(parent)) parent = merged_into_[parent];
    if (taken_[parent].size() == 0) {
      give(offshoots.front(), parent);
      offshoots.erase(offshoots.begin());
    }
    const std::vector<double> centre = taken_[parent].mean();
    std::ranges::stable_sort(
        offshoots, {}, [&](int c) { return squared_distance(overlap_.cluster(c).mean(), centre); });
    std::vector<int> family = {parent};
    double most = 0;
    for (const int c : offshoots) {
      const int sibling = nearest_track(overlap_.cluster(c), family);
      const Line line(taken_[sibling], overlap_.cluster(c));
      const double own =
          has_changed(line, t, offshoots)
              ? (period_.are_certain ? enough_for_valley : earlier + line.evidence_of_valley())
              : 0;
      if (own >= enough_for_valley) {
        family.push_back(begin(c, EventKind::split, parent));
      } else {
        give(c, sibling);
        most = std::max(most, own);
      }
    }
    tracks_[t].split_evidence = most;
  }

  [[nodiscard]] bool has_changed(const Line& line, int t, std::vector<int> clusters) {
    if (overlap_.destination(t) >= 0 &&
        std::ranges::count(clusters, overlap_.destination(t)) == 0) {
      clusters.push_back(overlap_.destination(t));
    }
    Cloud before;
    Cloud now;
    for (const int c : clusters) {
      before.append(baseline_at(c));
      now.append(overlap_.cluster(c));
    }
    return line.differ(before, now);
  }

  /// Weighs the rate at which a track's rows used to come against a twentieth of it.
  void try_death(int t) {
    constexpr double worth_of_a_row = 3;
    Track& track = tracks_[t];
    if (taken_[t].size() > 0) {
      track.death_evidence = 0;
      return;
    }
    const double left =
        std::max(overlap_.weight_kept(t), has_stayed(t) ? since_baselines().weight_kept(t) : 0);
    track.death_evidence =
        std::max(track.death_evidence + rows_ * (track.share - worth_of_a_row * left), 0.0);
    if (track.death_evidence >= enough_for_death)
      result_.events.push_back({0, EventKind::death, t});
  }

  ExecutionSpace exec_;
  const PeriodClusters& period_;
  std::vector<Track>& tracks_;
  int earlier_;  ///< the number of tracks before this period
  double rows_;
  Overlap overlap_;
  std::vector<std::vector<int>> members_;  ///< the rows of each cluster
  std::vector<Cloud> taken_;               ///< by each track so far
  std::vector<Cloud> baselines_;
  std::optional<Overlap> since_baselines_;
  std::map<int, int> merged_into_;
  std::vector<int> waiting_;  ///< the tracks beside which a cluster waits
  Succession result_;
};

}  // namespace

Succession follow_tracks(const ExecutionSpace& exec, const PeriodClusters& period,
                         std::vector<Track>& tracks) {
  if (tracks.empty()) {
    tracks.resize(period.rows.groups);
    return {period.rows.group};
  }
  const std::vector<double> step =
      common_step(exec, clouds_of(tracks, &Track::cloud).cloud, period.rows.cloud);
  for (Track& track : tracks) track.cloud.shift(step);
  return Follower(exec, period, tracks).run();
}

}  // namespace shoal::detail
