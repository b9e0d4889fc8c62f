#pragma once

// These are the built-in fitnesses. Each takes its data and, optionally, the parts of its reward:
//
//   Variance(depth, {.threshold = 1.2})
//
// Values are Views with a row for each object. After a search, `form` holds the reward in force.

#include <shoal/fitness.hpp>

namespace shoal {

struct RewardedFitness {
  RewardOptions given;
  Reward form;
};

/// Rewards regions in which one class prevails. The interest is the share of the most frequent
/// class. A region is described by that class and its share.
class Purity : public RewardedFitness {
 public:
  /// Classes are from 0 to below max_classes, or negative for none.
  explicit Purity(const Vector<const int>& labels, const RewardOptions& options = {})
      : RewardedFitness{options}, labels_(labels) {}

  std::vector<double> prepare(const FitnessData& data);
  KOKKOS_FUNCTION void statistics(std::int64_t object, Terms terms) const {
    if (labels_(object) >= 0) terms.add(labels_(object), 1);
  }
  [[nodiscard]] KOKKOS_FUNCTION double reward(Sums sums) const {
    return form.above(sums.mean(sums.greatest(classes_)), sums.size());
  }
  [[nodiscard]] std::vector<double> describe(Sums sums) const;

 private:
  Vector<const int> labels_;
  int classes_ = 0;
};

struct DistanceSums {
  double limit = 0;         ///< a longer distance counts as this one
  bool is_limited = false;  ///< whether there may be a longer one

  KOKKOS_FUNCTION void statistics(std::int64_t /*object*/, double distance, Terms terms) const {
    terms.add(0, distance > limit ? limit : distance);
  }
  [[nodiscard]] static std::vector<double> describe(Sums sums) { return {sums.mean(0)}; }

 protected:
  std::vector<double> prepare_sums(const FitnessData& data);
};

/// Rewards regions whose mean distance to the representative is under the threshold. A region is
/// described by that mean.
struct Compactness : RewardedFitness, DistanceSums {
  explicit Compactness(const RewardOptions& options = {}) : RewardedFitness{options} {}

  std::vector<double> prepare(const FitnessData& data);
  [[nodiscard]] KOKKOS_FUNCTION double reward(Sums sums) const {
    return form.below(sums.mean(0), sums.size());
  }
};

/// Gives k-medoids: the fitness is minus the total distance. It needs CleverOptions::regions.
struct Medoids : DistanceSums {
  std::vector<double> prepare(const FitnessData& data);
  [[nodiscard]] KOKKOS_FUNCTION static double reward(Sums sums) { return 0 - sums[0]; }
};

/// Reads columns of values as z-scores over all objects. The z-scores of a constant column are
/// zero.
class ZScores {
 public:
  static constexpr int max_columns = 12;

  explicit ZScores(const Matrix<const double>& values) : values_(values) {}

  [[nodiscard]] KOKKOS_FUNCTION int columns() const { return values_.extent_int(1); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double z(std::int64_t object, int column) const {
    return (values_(object, column) - mean_[column]) * per_deviation_[column];
  }
  [[nodiscard]] KOKKOS_FUNCTION const void* data_of(std::int64_t object) const {
    return &values_(object, 0);
  }

 protected:
  /// Checks the values, of which the fitness `name` takes from `least` to `most` columns. Returns
  /// the greatest magnitude of each column's z-scores.
  std::vector<double> standardize(const FitnessData& data, const char* name, int least, int most);

  [[nodiscard]] double mean(int column) const { return mean_[column]; }
  [[nodiscard]] double deviation(int column) const {
    return per_deviation_[column] > 0 ? 1 / per_deviation_[column] : 0;
  }

 private:
  Matrix<const double> values_;
  double mean_[max_columns] = {};
  double per_deviation_[max_columns] = {};
};

/// Rewards regions in which several columns are extreme together. An object's *pattern* is the
/// signs of its z-scores, and its *strength* is the magnitude of their product. The interest is the
/// greatest total strength of one pattern, divided by the region's size. A region is described by
/// that, and by the pattern's signs.
class Colocation : public RewardedFitness, public ZScores {
 public:
  explicit Colocation(const Matrix<const double>& values, const RewardOptions& options = {})
      : RewardedFitness{options}, ZScores(values) {}

  std::vector<double> prepare(const FitnessData& data);
  KOKKOS_FUNCTION void statistics(std::int64_t object, Terms terms) const {
    int pattern = 0;
    for (int c = 0; c < columns(); ++c) pattern |= int{z(object, c) < 0} << c;
    terms.add(pattern, strength(object));
  }
  [[nodiscard]] KOKKOS_FUNCTION double reward(Sums sums) const {
    const double interest = sums.mean(sums.greatest(1 << columns()));
    return sums.objects() < min_size ? 0 : form.above(interest, sums.size());
  }
  [[nodiscard]] std::vector<double> describe(Sums sums) const;

  [[nodiscard]] KOKKOS_FUNCTION double strength(std::int64_t object) const {
    double product = 1;
    for (int c = 0; c < columns(); ++c) product *= z(object, c);
    return Kokkos::abs(product);
  }

  /// Smaller regions get no reward, since they would show single objects and not places.
  static constexpr int min_size = 5;
};

/// Sums z-scores and their products, from which a region's covariances follow.
class Comoments : public ZScores {
 public:
  using ZScores::ZScores;

  KOKKOS_FUNCTION void statistics(std::int64_t object, Terms terms) const {
    for (int a = 0; a < columns(); ++a) {
      const double own = z(object, a);
      terms.add(a, own);
      for (int b = 0; b <= a; ++b) terms.add(product(a, b), own * z(object, b));
    }
  }

 protected:
  std::vector<double> prepare_sums(const FitnessData& data, const char* name, int least, int most);

  /// Returns the covariance of columns a and b, for b <= a. A variance so small that rounding could
  /// have made it is returned as zero.
  [[nodiscard]] KOKKOS_FUNCTION double covariance(Sums sums, int a, int b) const {
    const double value = sums.mean(product(a, b)) - sums.mean(a) * sums.mean(b);
    return a == b && value <= noise_[a] ? 0 : value;
  }
  [[nodiscard]] KOKKOS_FUNCTION double noise(int column) const { return noise_[column]; }

 private:
  [[nodiscard]] KOKKOS_FUNCTION int product(int a, int b) const {
    return columns() + a * (a + 1) / 2 + b;
  }

  double noise_[max_columns] = {};
};

/// Rewards regions in which one column varies much. The interest is its variance there, divided by
/// that over all objects. A region is described by the column's mean, its variance and that ratio.
struct Variance : RewardedFitness, Comoments {
  explicit Variance(const Matrix<const double>& values, const RewardOptions& options = {})
      : RewardedFitness{options}, Comoments(values) {}

  std::vector<double> prepare(const FitnessData& data);
  [[nodiscard]] KOKKOS_FUNCTION double reward(Sums sums) const {
    return form.above(covariance(sums, 0, 0), sums.size());
  }
  [[nodiscard]] std::vector<double> describe(Sums sums) const;
};

/// Rewards regions in which columns are correlated. The interest is the mean magnitude of Pearson's
/// r over all pairs. A region is described by that, and by each r: columns (0, 1), (0, 2), (1, 2)
/// and so on.
struct Correlation : RewardedFitness, Comoments {
  /// Smaller regions get no reward, since a search would find any r among them by chance.
  static constexpr int min_size = 10;

  explicit Correlation(const Matrix<const double>& values, const RewardOptions& options = {})
      : RewardedFitness{options}, Comoments(values) {}

  std::vector<double> prepare(const FitnessData& data);
  [[nodiscard]] KOKKOS_FUNCTION double reward(Sums sums) const {
    return sums.objects() < min_size ? 0 : form.above(interest(sums), sums.size());
  }
  [[nodiscard]] std::vector<double> describe(Sums sums) const;

  [[nodiscard]] KOKKOS_FUNCTION double interest(Sums sums) const {
    double total = 0;
    for (int a = 1; a < columns(); ++a) {
      for (int b = 0; b < a; ++b) total += Kokkos::abs(r(sums, a, b));
    }
    return 2 * total / (columns() * (columns() - 1));
  }

 private:
  [[nodiscard]] KOKKOS_FUNCTION double r(Sums sums, int a, int b) const {
    const double spread = Kokkos::sqrt(covariance(sums, a, a) * covariance(sums, b, b));
    return spread > 0 ? Kokkos::clamp(covariance(sums, a, b) / spread, -1.0, 1.0) : 0;
  }
};

/// Rewards regions in which the first column is a linear function of the others. The interest is
/// the adjusted R² of a least-squares fit. A region is described by its plain R², the intercept and
/// the slopes.
struct Regression : RewardedFitness, Comoments {
  explicit Regression(const Matrix<const double>& values, const RewardOptions& options = {})
      : RewardedFitness{options}, Comoments(values) {}

  std::vector<double> prepare(const FitnessData& data);
  /// A region needs five objects for each coefficient.
  [[nodiscard]] KOKKOS_FUNCTION double reward(Sums sums) const {
    return sums.objects() < 5 * columns() ? 0 : form.above(interest(sums), sums.size());
  }
  [[nodiscard]] std::vector<double> describe(Sums sums) const;

  [[nodiscard]] KOKKOS_FUNCTION double interest(Sums sums) const {
    Triangle triangle;
    return 1 -
           (1 - eliminate(sums, triangle)) * (sums.objects() - 1) / (sums.objects() - columns());
  }

 protected:
  using Triangle = double[max_columns][max_columns];

  /// Eliminates the predictors from the covariances, last first, and returns R². A predictor that
  /// the later ones explain is left out, with a zero on the diagonal.
  KOKKOS_FUNCTION double eliminate(Sums sums, Triangle& c) const {
    for (int a = 0; a < columns(); ++a) {
      for (int b = 0; b <= a; ++b) c[a][b] = covariance(sums, a, b);
    }
    for (int p = columns() - 1; p > 0; --p) {
      if (c[p][p] <= noise(p) + 1e-9 * covariance(sums, p, p)) c[p][p] = 0;
      for (int a = 0; a < p && c[p][p] > 0; ++a) {
        for (int b = 0; b <= a; ++b) c[a][b] -= c[p][a] * c[p][b] / c[p][p];
      }
    }
    const double variance = covariance(sums, 0, 0);
    return variance > 0 ? Kokkos::clamp(1 - c[0][0] / variance, 0.0, 1.0) : 0;
  }
  /// Returns the slopes between z-scores from what eliminate() has left. The first entry is unused.
  [[nodiscard]] std::vector<double> slopes_of(const Triangle& c) const;
};

/// Rewards regions in which the first column depends on the others differently than it does among
/// all objects. The reward is the log-likelihood ratio of the region's own least-squares fit to the
/// overall one, less a charge for the fit. A region is described as by Regression.
class RegressionContrast : public Regression {
 public:
  explicit RegressionContrast(const Matrix<const double>& values) : Regression(values) {}

  std::vector<double> prepare(const FitnessData& data);
  [[nodiscard]] KOKKOS_FUNCTION double reward(Sums sums) const {
    if (sums.objects() < 5 * columns()) return 0;
    double bias = 0;
    double scatter = 0;
    for (int a = 0; a < columns(); ++a) {
      bias += residual_[a] * sums.mean(a);
      for (int b = 0; b <= a; ++b)
        scatter += (a == b ? 1 : 2) * residual_[a] * residual_[b] * covariance(sums, a, b);
    }
    Triangle triangle;
    const double own = covariance(sums, 0, 0) * (1 - eliminate(sums, triangle));
    return Kokkos::max(sums.size() * (bias * bias + scatter - own) * per_error_ - charge_, 0.0);
  }

 private:
  /// The residual of the overall fit is the sum of the z-scores times these.
  double residual_[max_columns] = {};
  double per_error_ = 0;  ///< turns a sum of squared residuals into a log-likelihood
  double charge_ = 0;
};

template <class F>
concept BuiltInFitness =
    std::same_as<F, Purity> || std::same_as<F, Compactness> || std::same_as<F, Medoids> ||
    std::same_as<F, Colocation> || std::same_as<F, Variance> || std::same_as<F, Correlation> ||
    std::same_as<F, Regression> || std::same_as<F, RegressionContrast>;

}  // namespace shoal
