#include "trace/loader.hpp"

#include <cstdlib>
#include <fstream>

#include <fmt/core.h>

#include "clcompare/core/files.hpp"
#include "clcompare/core/host.hpp"
#include "clcompare/core/libraries.hpp"
#include "clcompare/core/own_process.hpp"
#include "clcompare/opencl/platform_libraries.hpp"
#include "clcompare/trace/trace.hpp"

namespace clcompare {
namespace {

namespace fs = std::filesystem;

constexpr const char* loader_name = "libOpenCL.so.1";
constexpr double listing_timeout_s = 60;

/// No call asks a loader this, but one with layers must hold the name of their variable.
bool takes_layers(const fs::path& loader) {
  std::error_code ignored;
  return fs::is_regular_file(loader, ignored) &&
         read_text_file(loader, gibi).find("OPENCL_LAYERS") != std::string::npos;
}

/// The loader that programs get, and then those in the folders where the system looks.
std::vector<fs::path> loaders_in_order() {
  void* first = open_library(loader_name, Linking::on_use);
  std::vector<fs::path> loaders{file_of_library(first)};
  for (const fs::path& folder : library_folders(first)) loaders.push_back(folder / loader_name);
  return loaders;
}

std::vector<std::string> drivers_of_first_loader() {
  ChildProcess lister(own_command(list_drivers_argument));
  std::vector<std::string> libraries;
  for (auto received = lister.receive_line(listing_timeout_s);
       received.outcome == ChildProcess::Outcome::line;
       received = lister.receive_line(listing_timeout_s))
    libraries.push_back(received.line);
  return libraries;
}

/// ocl-icd takes the files in the order in which the folder lists them, whatever their names.
void write_vendors(const fs::path& folder, const std::vector<std::string>& libraries) {
  create_folders(folder);
  for (std::size_t i = 0; i < libraries.size(); ++i)
    std::ofstream(folder / fmt::format("{}.icd", i)).flush();
  auto library = libraries.begin();
  for (const auto& entry : fs::directory_iterator(folder))
    std::ofstream(entry.path()) << *library++ << '\n';
}

std::string with_entry(const std::string& first, const std::string& second) {
  return first + (first.empty() || second.empty() ? "" : ":") + second;
}

fs::path usual_vendors() {
  for (const char* variable : {"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"}) {
    std::error_code ignored;
    if (fs::path path = environment_value(variable); fs::exists(path, ignored)) return path;
  }
  return "/etc/OpenCL/vendors";
}

}  // namespace

LoaderSetting set_up_loader(const fs::path& scratch_folder) {
  const fs::path layer = own_library("clcompare-layer.so");
  if (!fs::exists(layer))
    throw InputError("clcompare-layer.so is missing: install clcompare again");
  LoaderSetting setting{{{"OPENCL_LAYERS", with_entry(environment_value("OPENCL_LAYERS"), layer)}},
                        usual_vendors()};
  const auto loaders = loaders_in_order();
  const auto fit = std::ranges::find_if(loaders, takes_layers);
  setting.has_layers = fit != loaders.end();
  if (fit == loaders.begin() || !setting.has_layers) return setting;

  const fs::path libraries = scratch_folder / "loader";
  create_folders(libraries);
  for (const char* name : {loader_name, "libOpenCL.so"})
    fs::create_symlink(fs::absolute(*fit), libraries / name);
  setting.vendors = scratch_folder / "vendors";
  write_vendors(setting.vendors, drivers_of_first_loader());
  setting.environment.insert(
      {{"LD_LIBRARY_PATH", with_entry(libraries, environment_value("LD_LIBRARY_PATH"))},
       {"OCL_ICD_VENDORS", setting.vendors.string() + "/"},
       {"OCL_ICD_PLATFORM_SORT", "none"}});
  return setting;
}

int list_drivers_for_parent() {
  for (const std::string& library : opencl::platform_libraries()) send_to_parent(library);
  std::_Exit(0);  // A driver can hang in exit.
}

}  // namespace clcompare
