#include "survey.hpp"

#include <filesystem>
#include <shoal/detail/message.hpp>

#include "checked_reader.hpp"
#include "read/inputs.hpp"

namespace shoal::io {
namespace {

/// Fills in the surveys, one for each input of the reader.
void read_through(CheckedReader& reader, const ClustererState& earlier,
                  const std::vector<InputSurvey*>& surveys) {
  RowMatcher matcher(earlier.files, earlier.pending, earlier.schema.row_width());
  reader.expect(RowRules(earlier.scaling, !earlier.schema.weight.empty()));
  InputSurvey* current = nullptr;
  while (const Chunk* chunk = reader.next()) {
    if (reader.is_interrupted()) throw Error("stopped by a signal, before any row was clustered");
    if (surveys[chunk->input] != current) {
      if (current != nullptr) current->sightings = matcher.sightings();
      current = surveys[chunk->input];
      matcher.begin(current->path, current->object);
    }
    matcher.add(*chunk);
    current->rows += chunk->input_rows;
  }
  if (current != nullptr) current->sightings = matcher.sightings();
}

}  // namespace

std::vector<InputSurvey> survey(const std::vector<std::string>& paths, const ReadOptions& options,
                                const std::string& folder,
                                const std::optional<ClustererState>& earlier,
                                const Context& context) {
  std::vector<InputSurvey> surveys;
  std::vector<std::string> files;
  for (const std::string& name : paths) {
    const InputFile input = locate(name);
    surveys.push_back({name,
                       input.repeatable ? std::filesystem::proximate(input.path, folder) : "-",
                       input.object});
    if (input.repeatable) files.push_back(name);
  }
  if (options.sort_by_time && !surveys.empty()) {
    surveys.resize(1);
    if (files.size() < paths.size()) surveys[0].path = "-";
  }
  std::vector<InputSurvey*> of_files;
  for (InputSurvey& input : surveys) {
    if (input.path != "-") of_files.push_back(&input);
  }
  if (!earlier || earlier->files.empty() || of_files.empty()) return surveys;

  // The run itself will report the bad rows, and everything else about the files.
  ReadOptions lenient = options;
  lenient.skip_bad_rows = true;
  lenient.patience.reset();
  try {
    CheckedReader reader(files, lenient, {.interrupted = context.interrupted});
    read_through(reader, *earlier, of_files);
  } catch (const NoRowsError&) {
    return surveys;
  }
  return surveys;
}

std::vector<InputSurvey> of_all_ranks(const HostCommunicator& ranks,
                                      const std::vector<InputSurvey>& own) {
  if (ranks.alone()) return own;
  detail::Message sent;
  for (const InputSurvey& input : own) {
    sent.write(input.name, input.path, input.object, input.rows, input.sightings);
  }
  detail::Message received(ranks.joined(sent.bytes()));
  std::vector<InputSurvey> all(ranks.sum_of(own.size()));
  for (InputSurvey& input : all) {
    received.read(input.name, input.path, input.object, input.rows, input.sightings);
  }
  return all;
}

}  // namespace shoal::io
