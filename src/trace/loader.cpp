#include "trace/loader.hpp"

#include <cstdlib>
#include <fstream>

#include <fmt/core.h>

#include "clcompare/core/files.hpp"
#include "clcompare/core/host.hpp"
#include "clcompare/core/libraries.hpp"
#include "clcompare/core/own_process.hpp"
#include "clcompare/layer/log_format.hpp"
#include "clcompare/opencl/platform_libraries.hpp"
#include "clcompare/trace/trace.hpp"
#include "trace/programs_loader.hpp"

namespace clcompare {
namespace {

namespace fs = std::filesystem;

constexpr double listing_timeout_s = 60;

/// The system's loader, those in the other folders where it looks, and then the archive's.
std::vector<fs::path> loaders_in_order() {
  std::vector<fs::path> loaders;
  if (void* first = open_library(loader_name, Linking::on_use)) {
    loaders.push_back(file_of_library(first));
    for (const fs::path& folder : library_folders(first)) loaders.push_back(folder / loader_name);
  }
  loaders.push_back(own_library(std::string("loader/") + loader_name));
  return loaders;
}

std::vector<std::string> drivers_of(const fs::path& loader) {
  auto command = own_command(list_drivers_argument);
  command.push_back(loader);
  ChildProcess lister(command);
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

/// conda's loader has a folder of its own, in its prefix.
fs::path vendors_of(const fs::path& loader) {
  for (const fs::path& path : {fs::path(environment_value("OCL_ICD_VENDORS")),
                               fs::path(environment_value("OPENCL_VENDOR_PATH")),
                               loader.parent_path() / "../etc/OpenCL/vendors"}) {
    if (std::error_code ignored; fs::exists(path, ignored)) return path;
  }
  return "/etc/OpenCL/vendors";
}

}  // namespace

/// No call asks a loader this, but one with layers must hold the name of their variable.
bool takes_layers(const fs::path& loader) {
  std::error_code ignored;
  return fs::is_regular_file(loader, ignored) &&
         read_text_file(loader, gibi).find("OPENCL_LAYERS") != std::string::npos;
}

LoaderSetting set_up_loader(const std::vector<std::string>& words, const fs::path& scratch_folder,
                            bool keeps_drivers) {
  const fs::path layer = own_library("clcompare-layer.so");
  if (!fs::exists(layer))
    throw InputError("clcompare-layer.so is missing: install clcompare again");
  const std::string layers = with_entry(environment_value("OPENCL_LAYERS"), layer);
  const fs::path programs_loader = loader_of_command(words);
  LoaderSetting setting{{{"OPENCL_LAYERS", layers}, {layer::layers_variable, layers}},
                        vendors_of(programs_loader)};
  if (takes_layers(programs_loader)) return setting;
  const auto loaders = loaders_in_order();
  const auto fit = std::ranges::find_if(loaders, takes_layers);
  setting.has_layers = fit != loaders.end();
  if (!setting.has_layers) return setting;

  const fs::path libraries = scratch_folder / "loader";
  create_folders(libraries);
  for (const char* name : {loader_name, "libOpenCL.so"})
    fs::create_symlink(fs::absolute(*fit), libraries / name);
  setting.environment["LD_LIBRARY_PATH"] =
      with_entry(libraries, environment_value("LD_LIBRARY_PATH"));
  if (programs_loader.empty()) return setting;
  // A program's RPATH, unlike its RUNPATH, comes before that variable.
  if (!takes_layers(loader_of_command(words, setting.environment)))
    setting.environment["LD_PRELOAD"] =
        with_entry(environment_value("LD_PRELOAD"), libraries / loader_name);
  if (!keeps_drivers) return setting;
  setting.vendors = scratch_folder / "vendors";
  write_vendors(setting.vendors, drivers_of(programs_loader));
  setting.environment.insert(
      {{"OCL_ICD_VENDORS", setting.vendors.string() + "/"}, {"OCL_ICD_PLATFORM_SORT", "none"}});
  return setting;
}

int list_drivers_for_parent(const std::string& loader) {
  for (const std::string& library : opencl::platform_libraries(loader)) send_to_parent(library);
  std::_Exit(0);  // A driver can hang in exit.
}

}  // namespace clcompare
