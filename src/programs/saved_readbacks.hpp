#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "clcompare/layer/readback_format.hpp"
#include "clcompare/programs/output_values.hpp"
#include "clcompare/worker/workers.hpp"

namespace clcompare {

/// The files of one process.
struct SavingProcess {
  std::filesystem::path data;
  std::vector<std::filesystem::path> kernel_folders;
  std::vector<std::string> kernel_names;
};

struct SavedReadback : layer::ReadbackNote {
  std::shared_ptr<const SavingProcess> process;

  const std::string& kernel_name() const { return process->kernel_names.at(kernel); }
};

/// All that one run read back, process after process.
std::vector<SavedReadback> read_saved_readbacks(const std::filesystem::path& folder);

/// Asks a compiler for the types of readbacks, once for each source.
class OutputTypes {
 public:
  explicit OutputTypes(Workers& workers) : workers_(workers) {}

  /// `device` compiles the source if the simulator cannot.
  OutputType type_of(const SavedReadback& readback, const std::string& device);

 private:
  const KernelReading* reading_of(const SavingProcess& process, std::size_t kernel,
                                  const std::string& device);
  std::vector<KernelReading> read_source(const Program& program, const std::string& device);

  Workers& workers_;
  std::map<std::string, std::vector<KernelReading>> by_source_;
  std::map<std::filesystem::path, const KernelReading*> by_folder_;
};

}  // namespace clcompare
