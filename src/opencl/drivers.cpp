#include "clcompare/opencl/drivers.hpp"

#include <algorithm>

#include "clcompare/core/errors.hpp"
#include "clcompare/core/files.hpp"
#include "clcompare/core/host.hpp"
#include "clcompare/core/text.hpp"
#include "clcompare/core/units.hpp"

namespace clcompare::opencl {
namespace {

namespace fs = std::filesystem;

constexpr const char* system_folder = "/etc/OpenCL/vendors";

Driver read_icd_file(const fs::path& path) {
  Driver driver{.origin = path.filename()};
  try {
    driver.library = split(read_text_file(path, 64 * kibi), '\n').front();
    if (driver.library.empty()) driver.problem = "the file names no library; reinstall the driver";
  } catch (const InputError& error) {
    driver.problem = without_folders(error.what());
  }
  return driver;
}

std::vector<Driver> read_vendors_folder(const fs::path& folder) {
  std::vector<Driver> drivers;
  std::error_code no_folder;
  for (const auto& entry : fs::directory_iterator(folder, no_folder)) {
    if (entry.path().extension() == ".icd") drivers.push_back(read_icd_file(entry.path()));
  }
  std::ranges::sort(drivers, {}, &Driver::origin);
  return drivers;
}

/// A conda environment registers its drivers below its own prefix.
std::vector<Driver> read_usual_folders() {
  auto drivers = read_vendors_folder(system_folder);
  const fs::path prefix = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  for (Driver& driver : read_vendors_folder(prefix / "etc/OpenCL/vendors"))
    drivers.push_back(std::move(driver));
  return drivers;
}

/// The forms of OCL_ICD_VENDORS that ocl-icd takes. The Khronos loader takes only a folder.
std::vector<Driver> read_vendors() {
  const auto default_override = environment_value("OPENCL_VENDOR_PATH");
  const fs::path default_folder = default_override.empty() ? system_folder : default_override;
  const fs::path vendors = environment_value("OCL_ICD_VENDORS");
  std::error_code ignored;
  if (vendors.empty() && default_override.empty()) return read_usual_folders();
  if (vendors.empty()) return read_vendors_folder(default_folder);
  if (fs::is_directory(vendors, ignored)) return read_vendors_folder(vendors);
  if (vendors.extension() != ".icd") return {{.origin = "OCL_ICD_VENDORS", .library = vendors}};
  const auto in_default = default_folder / vendors;
  return {read_icd_file(fs::exists(in_default, ignored) ? in_default : vendors)};
}

}  // namespace

std::vector<Driver> registered_drivers() {
  auto drivers = read_vendors();
  for (const auto& library : split(environment_value("OCL_ICD_FILENAMES"), ':')) {
    const bool known = std::ranges::count(drivers, library, &Driver::library) > 0;
    if (!library.empty() && !known) drivers.push_back({"OCL_ICD_FILENAMES", library});
  }
  return drivers;
}

std::string without_folders(const std::string& message) {
  auto clauses = split(message, ':');
  for (auto& clause : clauses) {
    const auto first_slash = clause.find('/');
    if (first_slash == std::string::npos) continue;
    const auto space = clause.rfind(' ', first_slash);
    const auto start = space == std::string::npos ? 0 : space + 1;
    clause.erase(start, clause.rfind('/') + 1 - start);
  }
  return join(clauses, ": ");
}

EnvironmentChanges isolate(const Driver& driver, const fs::path& scratch_folder) {
  const auto vendors = scratch_folder / "vendors";
  fs::create_directories(vendors);
  write_file_atomically(vendors / "only.icd", driver.library + "\n");
  // Older Khronos loaders join the folder and the file's name with nothing between them.
  return {{"OCL_ICD_VENDORS", vendors.string() + "/"}, {"OCL_ICD_FILENAMES", std::nullopt}};
}

}  // namespace clcompare::opencl
