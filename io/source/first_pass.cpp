#include "first_pass.hpp"

#include <shoal/each_rank.hpp>

namespace shoal::io {
namespace {

void measure_ranges(RowSink& sink, const std::string& path, const InputSet& inputs) try {
  CheckedReader ranges({path}, {.model_columns = inputs.without_weight()}, {});
  RowRules rules = sink.rules();
  rules.weighted = false;
  ranges.expect(rules);
  while (const Chunk* chunk = ranges.next()) sink.measure(chunk->values, ranges.columns());
  if (ranges.rows() - ranges.skipped_rows() < 2) throw DataError(path + " has only one row");
} catch (const DataError& error) {
  throw DataError(
      "--ranges takes a table with the input's columns, such as a row of lows and a row of "
      "highs: " +
      std::string(error.what()));
}

/// Keeps the rows if there is a cache and they fit, which saves parsing them a second time.
void measure_files(RowSink& sink, CheckedReader& reader, RowCache* cache) {
  bool fits = cache != nullptr;
  for (;;) {
    if (reader.is_interrupted()) throw Error("stopped by a signal, before any row was clustered");
    const Chunk* const chunk = reader.next();
    if (chunk == nullptr) break;
    if (fits) {
      // Input that is far too large shows it early. A wrong estimate costs only time, since rows
      // that are read again give the same result.
      const double share = std::min(1.0, 0.1 + 2 * reader.reader().progress().value_or(1));
      fits = static_cast<double>(cache->bytes()) <= max_waiting_bytes * share;
      fits ? cache->append(*chunk) : cache->clear();
    }
    sink.measure(chunk->values, reader.columns());
  }
  if (reader.ranks().min_of(fits)) return;
  if (cache != nullptr) cache->clear();
  reader.restart();
}

}  // namespace

RowCache first_pass(RowSink& sink, InputSet& inputs, const std::string& ranges,
                    const Context& context) {
  RowCache cache(inputs.width());
  context.diagnostics.begin(Activity::measuring);
  if (!ranges.empty()) {
    on_first_rank(context.ranks, [&] { measure_ranges(sink, ranges, inputs); });
    sink.fit_scaling(ScalingSource::ranges);
    return cache;
  }
  if (!sink.needs_scaling() || !inputs.repeatable()) return cache;
  const auto measure = [&] {
    for (CheckedReader& reader : inputs.own()) {
      measure_files(sink, reader, inputs.mode() == InputSet::Mode::merged ? nullptr : &cache);
    }
  };
  // Ranks that split a file read it together, and so fail together by themselves.
  inputs.mode() == InputSet::Mode::split ? measure() : on_each_rank(context.ranks, measure);
  sink.fit_scaling(ScalingSource::input);
  return cache;
}

}  // namespace shoal::io
