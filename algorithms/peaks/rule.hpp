#pragma once

// The constants of the default rule, which docs/method.md describes. Evidence is a log-likelihood
// ratio: how much better a valley explains the counts of rows than a single hump does.

namespace shoal::detail::rule {

// What counts as an observation.

/// A micro-cluster hides how its rows lie within it. However heavy it is, it says no more about the
/// density than this many single rows would.
inline constexpr double most_observations = 30;
/// A place with this share of all rows is a mass in its own right, and not a row that was copied.
inline constexpr double pile_share = 0.01;

// The graph.

/// The density around a point is estimated from this many neighbours.
inline constexpr int density_neighbours = 8;
/// It is estimated from fewer if the jump to the next one has under this chance among random rows.
inline constexpr double island_chance = 1e-3;
/// A point with no higher one among this many neighbours is the summit of a basin.
inline constexpr int uphill_neighbours = 5;
/// A link whose length is over this many local deviations crosses a gap.
inline constexpr double gap_deviations = 2;
/// A group may join across a border only if its affinity is at least this share of the group's
/// best that is not certainly a valley, so that it does not leap a wide gap while a narrow one is
/// in doubt.
inline constexpr double least_affinity = 0.02;

// The test for a valley.

/// The window on each hump reaches this many standard deviations from its mean.
inline constexpr double hump_deviations = 0.72;
/// The stretch between the humps is cut into this many bins, and every run of them is tried.
inline constexpr int valley_bins = 6;
/// A neck that is as dense as the humps is a valley only if it holds under this share of their
/// rate.
inline constexpr double neck_share = 0.73;
/// Along a half circle, the middle of the line holds this share of the rate at the two means.
inline constexpr double half_circle_share = 0.65;
/// Each ball around the contact has this share of the squared radius of the one before.
inline constexpr double ball_shrinkage = 0.65;
/// The whole of two groups is tested once, where balls are tested many times, so it counts for
/// more.
inline constexpr double whole_weight = 1.15;
/// A ball's evidence is lowered by this times the logarithm of how many such balls the groups hold.
inline constexpr double ball_penalty = 0.6;

// The deepest valley that chance makes grows as these powers. Evidence is divided by both, so that
// the levels below hold for any sample.

/// Of the observations, relative to 300, and until there are so many that each point holds several.
inline constexpr double chance_by_observations = 0.125;
/// Of two over the local dimension, if that is lower: along a curve there is no way round a dip.
inline constexpr double chance_by_dimension = 0.7;

// The levels of evidence.

/// Up to this, two groups are one piece, and the tree does not record how they were joined.
inline constexpr double no_evidence = 1.8;
/// Over this, a border waits until all weaker ones are settled.
inline constexpr double some_evidence = 3;
/// The deepest valley in one bell or in uniform noise seldom passes this.
inline constexpr double significant = 6.6;
/// Nor does the mean of the three deepest often pass this.
inline constexpr double jointly_significant = 4.8;
/// To call the data more than one cluster, those two rise as this power from 200 rows to 1,000.
inline constexpr double strictness_by_observations = 0.15;
/// Among single rows, a valley with this much is kept however it compares with the others.
inline constexpr double certain = 16;

// The borders of the result.

/// A border is straightened unless it would then cut links of over this many times the strength.
/// Where more clusters are asked for than there are valleys, twice that is allowed.
inline constexpr double most_cut_growth = 1.5;

}  // namespace shoal::detail::rule
