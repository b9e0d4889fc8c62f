#pragma once

// All of Shoal that touches files. It needs no Kokkos, and is linked as shoal::results.

#include <shoal/io/assign_run.hpp>
#include <shoal/io/column_choice.hpp>
#include <shoal/io/region_run.hpp>
#include <shoal/io/region_table.hpp>
#include <shoal/io/results.hpp>
#include <shoal/io/snapshot_store.hpp>
#include <shoal/io/stream_run.hpp>
#include <shoal/io/table_reader.hpp>
#include <shoal/io/table_writer.hpp>
