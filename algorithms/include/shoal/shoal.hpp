#pragma once

// All of Shoal but <shoal/mpi.hpp>. A program that calls shoal::io must also link shoal::results.

#include <shoal/assign.hpp>
#include <shoal/clever.hpp>
#include <shoal/cluster_totals.hpp>
#include <shoal/density_peaks.hpp>
#include <shoal/distinctive_columns.hpp>
#include <shoal/generate.hpp>
#include <shoal/instances.hpp>
#include <shoal/nearest.hpp>
#include <shoal/pairwise_distances.hpp>
#include <shoal/quality.hpp>
#include <shoal/region_finder.hpp>
#include <shoal/runtime.hpp>
#include <shoal/scaler.hpp>
#include <shoal/stream.hpp>
#include <shoal/stream_clusterer.hpp>
#include <shoal/version.hpp>

#if __has_include(<shoal/io.hpp>)
#include <shoal/io.hpp>
#endif
