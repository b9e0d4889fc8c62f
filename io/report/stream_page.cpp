#include <numeric>
#include <shoal/cluster_totals.hpp>
#include <shoal/distinctive_columns.hpp>
#include <shoal/object_sample.hpp>

#include <shoal/io/count_advice.hpp>
#include "page.hpp"
#include "results/reports.hpp"

namespace shoal::io {
namespace {

constexpr std::int64_t most_drawn = 10'000;
constexpr std::size_t most_splits = 59;
constexpr int most_described = 100;

/// Returns the `most` positions below `count` that have the highest scores, the highest first.
std::vector<std::int64_t> highest(std::int64_t count, std::int64_t most, const auto& score) {
  std::vector<std::int64_t> all(count);
  std::iota(all.begin(), all.end(), 0);
  std::vector<std::int64_t> best(std::min(count, most));
  std::ranges::partial_sort_copy(all, best, [&](std::int64_t a, std::int64_t b) {
    return std::pair(score(b), a) < std::pair(score(a), b);
  });
  return best;
}

bool is_centre(const MacroClusters& macro, std::int64_t i) {
  return macro.centres[macro.cluster[i]] == i;
}

/// Chooses the micro-clusters to draw. If there are too many, it takes the centres, those that
/// stand out most in the decision graph, and an even sample of all.
std::vector<std::int64_t> choose_drawn(const MacroClusters& macro) {
  const std::int64_t count = std::ssize(macro.density);
  if (count <= most_drawn) return spread_sample(count, count);
  constexpr std::int64_t prominent = most_drawn / 5;
  std::vector<std::int64_t> drawn = highest(count, prominent, [&](std::int64_t i) {
    return std::pair(is_centre(macro, i), macro.density[i] * macro.distance[i]);
  });
  std::ranges::copy(spread_sample(count, most_drawn - prominent), std::back_inserter(drawn));
  std::ranges::sort(drawn);
  drawn.erase(std::unique(drawn.begin(), drawn.end()), drawn.end());
  return drawn;
}

std::vector<double> in_input_units(const StreamResult& result, std::span<const double> centroids,
                                   std::int64_t row) {
  return result.scaling.to_input(centroids.subspan(row * result.micro.dims, result.micro.dims));
}

Json drawn_micro_clusters(const StreamResult& result) {
  const StreamModel& micro = result.micro;
  const MacroClusters& macro = result.macro;
  const std::vector<std::int64_t> drawn = choose_drawn(macro);
  std::vector<double> rows;
  std::vector<double> weights;
  Json centres = Json::array();
  for (const std::int64_t i : drawn) {
    if (is_centre(macro, i)) centres.push_back(weights.size());
    std::ranges::copy(in_input_units(result, micro.centroid, i), std::back_inserter(rows));
    weights.push_back(micro.weight[i]);
  }
  const auto of_drawn = [&](const auto& values) {
    return first_of(drawn, drawn.size(), [&](std::int64_t i) { return values[i]; });
  };
  return {{"id", of_drawn(micro.id)},
          {"weight", result.is_weighted() ? of_drawn(micro.weight) : of_drawn(micro.count)},
          {"density", of_drawn(macro.density)},
          {"distance", of_drawn(macro.distance)},
          {"cluster", first_of(drawn, drawn.size(),
                               [&](std::int64_t i) { return result.id_of(macro.cluster[i]); })},
          {"outlier", of_drawn(macro.outlier)},
          {"centres", centres},
          {"plane", plane_json(lay_out(rows, weights, result.scaling))}};
}

Json heaviest_clusters(const StreamResult& result, const ClusterTotals& totals) {
  const int classes = result.micro.classes;
  const auto heaviest = highest(std::ssize(totals.weight), most_table_rows,
                                [&](std::int64_t c) { return totals.weight[c]; });
  const auto distinctive = distinctive_columns(result.micro, result.macro, result.scaling);
  const auto describe = [&](const DistinctiveColumn& found) {
    return Json{{"name", short_name(column_title(result.columns[found.column]))},
                {"mean", found.mean},
                {"others", found.others_mean}};
  };
  int listed = 0;
  return first_of(heaviest, heaviest.size(), [&](std::int64_t c) {
    Json row = {{"cluster", result.id_of(static_cast<int>(c))},
                {"weight", totals.weight[c]},
                {"outlier_weight", totals.outlier_weight[c]},
                {"micro_clusters", totals.micro_clusters[c]},
                {"mean", first_of(in_input_units(result, totals.centroid, c), most_table_columns,
                                  std::identity())}};
    if (listed++ < most_described)
      row["columns"] = first_of(distinctive[c], distinctive[c].size(), describe);
    const auto counts = std::span(totals.class_counts).subspan(c * classes, classes);
    if (const auto commonest = commonest_class(counts)) {
      row["label"] = short_name(result.classes[commonest->index]);
      row["purity"] = commonest->share;
    }
    return row;
  });
}

Json top_of_tree(const StreamResult& result) {
  const ClusterTree& tree = result.macro.tree;
  if (tree.divided.empty()) return {};
  return {{"divided", first_of(tree.divided, most_splits, std::identity())},
          {"evidence", first_of(tree.evidence, most_splits, std::identity())},
          {"clusters",
           first_of(tree.clusters, most_splits + 1, [&](int c) { return result.id_of(c); })},
          {"alternative", or_null(tree.alternative)}};
}

Json strangest_rows(const StreamResult& result) {
  const auto describe = [&](const StrangeRows::Cause& cause) {
    return Json{{"name", short_name(column_title(result.columns[cause.column]))},
                {"value", cause.value},
                {"usual", cause.usual}};
  };
  return first_of(result.strangest, result.strangest.size(), [&](const StrangeRows& rows) {
    const int i = rows.micro_cluster;
    return Json{{"score", rows.score},
                {"rows", result.micro.count[i]},
                {"time", result.micro.last_time[i]},
                {"cluster", result.id_of(result.macro.cluster[i])},
                {"columns", first_of(rows.causes, rows.causes.size(), describe)}};
  });
}

Json tracks_of(const TrackHistory& history) {
  if (history.points.empty()) return {};
  const auto of_points = [&](auto field) {
    return first_of(history.points, most_drawn,
                    [&](const TrackPoint& point) { return point.*field; });
  };
  return {{"time", of_points(&TrackPoint::time)},
          {"cluster", of_points(&TrackPoint::cluster)},
          {"weight", of_points(&TrackPoint::weight)},
          {"stride", history.stride},
          {"event_count", history.event_count},
          {"events", first_of(history.events, history.events.size(), [](const ClusterEvent& event) {
             return Json{{"time", event.time},
                         {"event", name_of(event.kind)},
                         {"cluster", event.cluster},
                         {"other", event.other}};
           })}};
}

/// Returns the options that make `shoal macro` draw the same decision graph.
std::string graph_options(const StreamResult& result, const RunRecord& run) {
  const TimeColumn plain;
  std::string options;
  if (run.horizon) options += " --horizon " + plain.text(*run.horizon);
  if (run.at) options += " --at " + result.time.text(*run.at);
  if (const auto cutoff = result.peaks_options.cutoff)
    options += " --cutoff " + plain.text(*cutoff);
  return options;
}

}  // namespace

void write_report(const StreamResult& result, OutputFile& out) {
  const RunRecord& run = result.run;
  const StreamModel& micro = result.micro;
  const ClusterTotals totals = cluster_totals(micro, result.macro);
  const AbsorptionSeries& series = micro.absorption;
  Json data = {
      {"method", "stream"},
      {"points", std::reduce(totals.rows.begin(), totals.rows.end())},
      {"outlier_points", totals.outlier_rows},
      {"weighted", result.is_weighted()},
      {"weight", std::reduce(totals.weight.begin(), totals.weight.end())},
      {"strangest", strangest_rows(result)},
      {"tracks", tracks_of(result.history)},
      {"change", or_null(change_advice(result))},
      {"expired_points", micro.counts.expired},
      {"micro_cluster_count", micro.size()},
      {"cluster_count", totals.weight.size()},
      {"min_density", or_null(result.peaks_options.min_density)},
      {"min_distance", or_null(result.peaks_options.min_distance)},
      {"graph_options", graph_options(result, run)},
      {"dates", result.time.dates},
      {"window", run.horizon || run.at ? Json{result.coverage.from, result.coverage.to} : Json()},
      {"micro_clusters", drawn_micro_clusters(result)},
      {"clusters", heaviest_clusters(result, totals)},
      {"tree", top_of_tree(result)},
      {"advice", or_null(count_advice(result.macro.tree))},
      {"absorption",
       {{"timed", micro.clock.timed},
        {"origin", micro.clock.origin()},
        {"time", series.time},
        {"tested", series.tested},
        {"absorbed", series.absorbed}}}};
  write_page(data, result.columns, run, out);
}

}  // namespace shoal::io
