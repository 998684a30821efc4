#include "plan/fix/revision.hpp"

#include <algorithm>

#include "clcompare/job/launch_text.hpp"
#include "plan/fix/host_changes.hpp"
#include "plan/fix/launch_changes.hpp"

namespace clcompare {
namespace {

namespace fs = std::filesystem;

EditedText& text_to_edit(Revision& revision, const fs::path& path, const std::string& name) {
  const std::string* text = revision.job.sources->find(path);
  if (text == nullptr) throw InputError("the file is none of the job's");
  return revision.files.try_emplace(path, EditedFile{name, EditedText(*text)}).first->second.text;
}

void edit_sources(const Program& program, const std::vector<Edit>& edits, Revision& revision) {
  std::map<std::string, std::vector<Edit>> by_file;
  for (const Edit& edit : edits) by_file[edit.file].push_back(edit);
  for (const auto& [name, own] : by_file) {
    const fs::path path = path_in(program, name);
    if (program.hides_includes && path != path_in(program, program.file_name))
      throw InputError("the compiler would not read the edited copy of a header");
    text_to_edit(revision, path, name).apply(own);
  }
}

/// In the text of the job file. False if that stays as it is.
bool change_launches(const ProposedChange& change, Revision& revision) {
  const fs::path path = fs::weakly_canonical(revision.job.locator);
  const std::string* old = revision.job.sources->find(path);
  if (old == nullptr) throw InputError("the job has no file");
  const std::string changed = with_changed_launches(
      *old, change.kernel, [&](LaunchText& launch) { change_launch_text(change, launch); });
  if (changed == *old) return false;
  text_to_edit(revision, path, "").apply({{"", 0, old->size(), changed}});
  return true;
}

}  // namespace

bool changes_range(const Rewrite& rewrite) {
  return rewrite.launch.swaps_dimensions || rewrite.launch.elements_per_item != 1;
}

bool changes_launch(const ProposedChange& change) {
  const LaunchEdit& launch = change.launch;
  return changes_range(change.rewrite) || !launch.local.empty() || !launch.added_option.empty() ||
         !launch.dropped_option.empty();
}

fs::path path_in(const Program& program, const std::string& name) {
  return fs::weakly_canonical(program.folder / name);
}

Revision revision_with(const Job& original, std::map<fs::path, EditedFile> files) {
  std::map<fs::path, std::string> texts;
  for (const auto& [path, file] : files) texts[path] = file.text.text();
  return {with_texts(original, texts), std::move(files)};
}

std::optional<Revision> revised(const Revision& base, const Program& program,
                                const ProposedChange& change) try {
  Revision edited{base.job, base.files};
  edit_sources(program, change.rewrite.edits, edited);
  // A swap leaves a square range as it is, and its edits still count.
  if (changes_launch(change) && !change_launches(change, edited) && change.rewrite.edits.empty())
    return std::nullopt;
  Revision made = revision_with(base.job, std::move(edited.files));
  made.changes = base.changes;
  made.changes.push_back(change);
  return made;
} catch (const InputError&) {
  return std::nullopt;
}

std::optional<Revision> revised_alike(const Job& other, const Revision& revision) try {
  auto files = revision.files;
  std::erase_if(files, [](const auto& file) { return file.second.name.empty(); });
  std::optional<Revision> made = revision_with(other, std::move(files));
  const layer::KernelChange launch = launch_of(revision);
  ProposedChange whole{revision.changes.back().kernel,
                       {.launch = {launch.swaps_dimensions, launch.elements_per_item}},
                       {{launch.local.begin(), std::ranges::find(launch.local, 0)},
                        launch.pads,
                        launch.added_option,
                        launch.dropped_option}};
  if (changes_launch(whole)) {
    change_launches(whole, *made);
    made = revision_with(other, std::move(made->files));
  }
  made->changes = revision.changes;
  return made;
} catch (const InputError&) {
  return std::nullopt;
}

std::vector<std::string> changed_lines_of(const Revision& revision) {
  constexpr std::size_t most = 8;
  std::vector<std::string> lines;
  for (const auto& [path, file] : revision.files)
    std::ranges::copy(file.text.changed_lines(most), std::back_inserter(lines));
  return lines;
}

}  // namespace clcompare
