#pragma once

// A fitness gives each region a reward, and CLEVER maximises their sum. It is a type that can be
// copied to the device, in one of two forms. In the first, each object adds *terms* to a few sums,
// the *statistics* of its region. A candidate solution is then scored only from the objects that
// change region:
//
//   std::vector<double> prepare(const FitnessData&);     a bound on each statistic's terms
//   KOKKOS_FUNCTION void statistics(std::int64_t object, double distance, Terms) const;
//   KOKKOS_FUNCTION double reward(Sums) const;
//   std::vector<double> describe(Sums) const;            optional, for Region::statistics
//   KOKKOS_FUNCTION const void* data_of(std::int64_t object) const;      optional, to prefetch
//
// statistics() is quicker without its distance parameter. The second form is for rewards that sums
// cannot give, and its prepare() is optional:
//
//   KOKKOS_FUNCTION double reward(Members) const;
//
// A reward is any finite number. No region is empty.
//
// If the objects have weights, each term is multiplied by its object's, and a region's size is its
// weight. Only the first form takes weights.
//
// An object is known by its index on this rank. If the objects are sharded, all ranks call
// prepare() together, and must come to the same bounds and rewards. They can combine what they find
// through FitnessData::ranks.

#include <shoal/clever_model.hpp>
#include <shoal/communicator.hpp>
#include <vector>

namespace shoal {

/// The weights of a search's objects. By default each weighs 1.
struct ObjectWeights {
  const double* weights = nullptr;  ///< on the device, for each object of this rank
  bool are_given = false;
  /// These hold over all ranks. No object weighs less than `lightest`, so that no region weighs 0.
  double heaviest = 1;
  double lightest = 1;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double operator[](std::int64_t object) const {
    return are_given ? Kokkos::max(weights[object], lightest) : 1;
  }
};

/// Tells a fitness's prepare() about the objects and the search.
struct FitnessData {
  ExecutionSpace exec;
  std::int64_t objects = 0;  ///< on this rank
  /// These are the mean distance from the objects to a central one, and a bound on every distance.
  double mean_distance = 0;
  double max_distance = 0;
  /// A term is rounded to within this share of its bound.
  double resolution = 0;
  bool regions_are_fixed = false;
  /// These are the ranks among which the objects are sharded, and the number of objects on all of
  /// them.
  Communicator ranks;
  std::int64_t all_objects = 0;
  ObjectWeights weights;
  /// The search gives no reward to a region of fewer objects.
  int min_size = 1;
  /// If some distances dwarf all others, a sum must count them as this one, or lose the others to
  /// rounding. Otherwise it is max_distance.
  double distance_limit = 0;
};

/// Takes one object's terms. They become integers, whose sums are exact in any order.
class Terms {
 public:
  KOKKOS_FUNCTION Terms(std::int64_t* first, int stride, const double* scales, double weight = 1)
      : first_(first), stride_(stride), scales_(scales), weight_(weight) {}
  /// Makes a Terms that only flags, in `used`, which statistics get a term.
  KOKKOS_FUNCTION explicit Terms(std::int64_t* used) : first_(used) {}

  KOKKOS_FORCEINLINE_FUNCTION void add(int statistic, double term) const {
    if (stride_ == 0) {
      first_[statistic] = 1;
      return;
    }
    // NaN and terms far past their bound become the limit, which the search reports.
    constexpr double limit = 0x1p62;
    const double scaled = term * weight_ * scales_[statistic];
    first_[std::int64_t{statistic} * stride_] +=
        static_cast<std::int64_t>(Kokkos::abs(scaled) < limit ? scaled : limit);
  }

 private:
  std::int64_t* first_;
  int stride_ = 0;
  const double* scales_ = nullptr;
  double weight_ = 1;
};

/// Reads the sums of a region's terms.
class Sums {
 public:
  /// A record is the region's number of objects, and then its sums. If the objects have weights,
  /// `of_weight` is the statistic that sums those.
  KOKKOS_FUNCTION Sums(const std::int64_t* record, const double* scales, int of_weight = -1)
      : record_(record), scales_(scales), of_weight_(of_weight) {}

  [[nodiscard]] KOKKOS_FUNCTION double objects() const { return static_cast<double>(record_[0]); }
  /// Returns the weight of the objects, which is their number unless they have weights.
  [[nodiscard]] KOKKOS_FUNCTION double size() const {
    return of_weight_ < 0 ? objects() : (*this)[of_weight_];
  }
  KOKKOS_FUNCTION double operator[](int statistic) const {
    return static_cast<double>(record_[1 + statistic]) / scales_[statistic];
  }
  [[nodiscard]] KOKKOS_FUNCTION double mean(int statistic) const {
    return (*this)[statistic] / size();
  }
  /// Returns the index of the greatest of the first `count` sums, with ties to the lowest.
  [[nodiscard]] KOKKOS_FUNCTION int greatest(int count) const {
    int best = 0;
    double most = (*this)[0];
    for (int s = 1; s < count; ++s) {
      const double sum = (*this)[s];
      best = sum > most ? s : best;
      most = sum > most ? sum : most;
    }
    return best;
  }

 private:
  const std::int64_t* record_;
  const double* scales_;
  int of_weight_;
};

/// Lists the objects of a region, in rising order.
struct Members {
  int size;
  const int* objects;
  /// These are the objects' distances to the representative. reward() may overwrite them, to have
  /// room for its own work.
  double* distances;
};

/// This is the CLEVER paper's form of a reward. A region's *interest* is the measure that a fitness
/// looks for. If it passes the threshold, the reward is excess^nu * size^beta, and otherwise zero.
struct Reward {
  double threshold = 0;
  double nu = 1;
  double beta = 1;

  /// Returns a copy in which the options that are given replace these values.
  [[nodiscard]] Reward overridden(const RewardOptions& given) const {
    given.validate();
    return {given.threshold.value_or(threshold), given.nu.value_or(nu), given.beta.value_or(beta)};
  }

  [[nodiscard]] KOKKOS_FUNCTION double above(double interest, double size) const {
    return of_excess(interest - threshold, size);
  }
  [[nodiscard]] KOKKOS_FUNCTION double below(double interest, double size) const {
    return of_excess(threshold - interest, size);
  }

 private:
  [[nodiscard]] KOKKOS_FUNCTION double of_excess(double excess, double size) const {
    return excess > 0 ? Kokkos::pow(excess, nu) * Kokkos::pow(size, beta) : 0;
  }
};

template <class F>
concept UsesDistance = requires(const F fitness, Terms terms) {
  fitness.statistics(std::int64_t{}, 0.0, terms);
};

template <class F>
concept SumFitness = requires(F fitness, const FitnessData& data, Sums sums) {
  { fitness.prepare(data) } -> std::convertible_to<std::vector<double>>;
  { fitness.reward(sums) } -> std::convertible_to<double>;
};

template <class F>
concept MemberFitness = requires(const F fitness, Members members) {
  { fitness.reward(members) } -> std::convertible_to<double>;
};

template <class F>
concept Fitness = SumFitness<F> || MemberFitness<F>;

}  // namespace shoal
