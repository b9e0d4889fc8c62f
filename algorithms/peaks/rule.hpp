#pragma once

// The constants of the default rule, which docs/methods.md describes. It uses these terms:
//
// A hump is a mode of the density, and a valley is a dip between two humps. Evidence is a
// log-likelihood ratio: how much better a valley explains the counts of rows than a single hump
// does.
//
// A border is the set of links between two groups of points, and their contact is its highest link.
// A stray is a point or group with too few rows to be a cluster. An observation is an independent
// row, so a row's copies add none.

namespace shoal::detail::rule {

// These decide what counts as an observation.

/// A micro-cluster hides how its rows lie within it. However heavy it is, it says no more about the
/// density than this many single rows would.
inline constexpr double most_observations = 30;
/// Equal rows that make up this share of all rows are real mass, and not copies of one row.
inline constexpr double pile_share = 0.01;

// These shape the graph of neighbours.

/// The density around a point is estimated from this many neighbours.
inline constexpr int density_neighbours = 8;
/// It is estimated from fewer if the jump to the next one has under this chance among random rows.
inline constexpr double isolation_chance = 1e-3;
/// A point with no denser one among this many neighbours is the local maximum of a basin.
inline constexpr int uphill_neighbours = 5;
/// A link whose length is over this many local deviations crosses a gap.
inline constexpr double gap_deviations = 2;
/// A group may join across a border only if the border's affinity is at least this share of the
/// group's best, among those that are not certainly valleys. This keeps a group from joining across
/// a wide gap while a narrow one is in doubt.
inline constexpr double least_affinity = 0.02;

// These tune the test for a valley.

/// The window on each hump reaches this many standard deviations from its mean.
inline constexpr double hump_deviations = 0.72;
/// The interval between the humps is cut into this many bins, and every run of them is tried.
inline constexpr int valley_bins = 6;
/// A neck that is as dense as the humps is a valley only if it holds under this share of their
/// rate.
inline constexpr double neck_share = 0.73;
/// Along a half circle, the middle of the line holds this share of the rate at the two means.
inline constexpr double half_circle_share = 0.65;
/// Each ball around the contact has this share of the squared radius of the one before.
inline constexpr double ball_shrinkage = 0.65;
/// The evidence from two whole groups is multiplied by this, because they are tested only once,
/// while balls are tested many times.
inline constexpr double whole_weight = 1.15;
/// A ball's evidence is lowered by this times the logarithm of how many such balls the groups hold.
inline constexpr double ball_penalty = 0.6;

// The deepest valley that chance makes grows by the next two power laws. Evidence is divided by
// both, so that the levels below hold for any sample.

/// The number of distinct rows, divided by 300, is raised to this power. That number is capped at
/// 3,000, where each point comes to hold several.
inline constexpr double chance_by_observations = 0.125;
/// Two divided by the local dimension is raised to this power, for dimensions under two. Along a
/// curve, there is no way round a chance dip.
inline constexpr double chance_by_dimension = 0.7;

// These are the levels of evidence.

/// Up to this evidence, two groups are one piece, and the tree does not record how they were
/// joined.
inline constexpr double no_evidence = 1.8;
/// A border with more evidence than this waits until all weaker ones are settled.
inline constexpr double some_evidence = 3;
/// The deepest valley in one Gaussian or in uniform noise seldom exceeds this.
inline constexpr double significant = 6.6;
/// In such data, the mean of the three deepest valleys seldom exceeds this.
inline constexpr double jointly_significant = 4.8;
/// In the test for more than one cluster, those two levels rise with this power of the number of
/// rows, from 200 rows to 1,000.
inline constexpr double strictness_by_observations = 0.15;
/// Among single rows, a valley with this much is kept however it compares with the others.
inline constexpr double certain = 16;

// This adjusts the borders of the result.

/// A border is straightened unless it would then cut links of over this many times the strength.
/// Where more clusters are asked for than there are valleys, twice that is allowed.
inline constexpr double most_cut_growth = 1.5;

}  // namespace shoal::detail::rule
