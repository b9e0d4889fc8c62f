#pragma once

#include <shoal/row_sink.hpp>

#include "input_set.hpp"
#include "row_cache.hpp"

namespace shoal::io {

/// Has the sink fit its scaling to the table at `ranges` if there is one, or else to a first pass
/// over inputs that can be read twice, if it needs a scaling. Returns the rows that this rank's
/// reader has delivered and will not deliver again. All ranks call it together.
[[nodiscard]] RowCache first_pass(RowSink& sink, InputSet& inputs, const std::string& ranges,
                                  const Context& context);

}  // namespace shoal::io
