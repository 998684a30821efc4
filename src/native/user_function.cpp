#include "clcompare/native/user_function.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <sstream>
#include <system_error>

#include <fmt/core.h>
#include <omp.h>

#include "clcompare/core/child_process.hpp"
#include "clcompare/core/files.hpp"
#include "clcompare/core/libraries.hpp"
#include "clcompare/job/source_files.hpp"
#include "clcompare/measure/failure.hpp"
#include "native/user_call.hpp"

namespace clcompare::native {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

void append_words(Words& words, const std::string& text) {
  std::istringstream stream(text);
  for (std::string word; stream >> word;) words.push_back(word);
}

std::string without_folder(std::string text, const fs::path& folder) {
  const std::string prefix = folder / "";
  if (prefix == "/") return text;
  for (auto at = text.find(prefix); at != std::string::npos; at = text.find(prefix, at)) {
    text.erase(at, prefix.size());
  }
  return text;
}

/// Paths in the job's options are relative to the job file, so the compiler runs there.
class WorkingFolder {
 public:
  explicit WorkingFolder(const fs::path& folder) { fs::current_path(folder); }
  ~WorkingFolder() {
    std::error_code ignored;
    fs::current_path(previous_, ignored);
  }
  WorkingFolder(const WorkingFolder&) = delete;
  WorkingFolder& operator=(const WorkingFolder&) = delete;

 private:
  fs::path previous_ = fs::current_path();
};

/// Builds the user's file together with a generated call.
class Compiler {
 public:
  Compiler(const Instance& instance, const fs::path& scratch_folder)
      : instance_(instance),
        call_(instance.native.value()),
        scratch_folder_(fs::absolute(scratch_folder)),
        language_(lower_case(call_.source.extension().string()) == ".c" ? Language::c
                                                                        : Language::cpp) {
    if (const char* chosen = std::getenv(variable())) append_words(command_, chosen);
    if (command_.empty()) command_ = {language_ == Language::c ? "cc" : "c++"};
    if (command_[0].find('/') != std::string::npos) command_[0] = fs::absolute(command_[0]);
    // OpenCL C has neither errno nor traps, and either would keep a loop from being vectorised.
    append_words(command_, "-O3 -march=native -fno-math-errno -fno-trapping-math -fopenmp");
    if (instance.names.contains("real_bytes")) {
      command_.emplace_back(instance.precision == Precision::f64 ? "-DREAL=double"
                                                                 : "-DREAL=float");
    }
    append_words(options_, call_.options);
  }

  Language language() const { return language_; }

  /// Looks for the job's structs in the user's file, so that their layout can be checked.
  void find_structs() {
    for (const auto& [name, type] : structs_of_call(instance_)) {
      for (const std::string& spelling : {"struct " + name, name}) {
        if (!run(fmt::format("char clcompare_size[sizeof({})];\n", spelling), {"-fsyntax-only"}))
          spellings_[name] = spelling;
      }
    }
    for (const Argument& argument : call_.arguments) {
      const StructType* type = struct_of(argument, instance_);
      if (type == nullptr || !std::holds_alternative<ScalarArgument>(argument) ||
          spellings_.contains(type->name))
        continue;
      // Any error in the file hides its structs too.
      fail(run("", {"-fsyntax-only"})
               .value_or(fmt::format("the job passes the struct {}, and the file declares none of "
                                     "that name outside a namespace",
                                     type->name)));
    }
  }

  std::string pointee_of(const Buffer& buffer) const {
    if (!buffer.struct_type) return c_type(buffer.type.scalar);
    const auto spelling = spellings_.find(buffer.struct_type->name);
    return spelling == spellings_.end() ? "void" : spelling->second;
  }

  /// Results are posted in public, so folders are left out.
  std::string describe() const {
    auto words = command_;
    words.insert(words.end(), options_.begin(), options_.end());
    for (auto& word : words) {
      if (const auto slash = word.find('/'); slash != std::string::npos) {
        word.erase(slash, word.rfind('/') + 1 - slash);
      }
    }
    return join(words, " ");
  }

  /// Gives the compiler's log if it fails. Hidden symbols keep a function named `step` from
  /// resolving to the C library's, and let the linker drop a main() with all that only it needs.
  std::optional<std::string> link(const PointerTypes& pointers, const fs::path& library) const {
    return run(call_with(pointers),
               {"-shared", "-fPIC", "-fvisibility=hidden", "-ffunction-sections",
                "-Wl,--gc-sections,--no-undefined,--as-needed", "-o", library, "-lm"});
  }

  bool accepts(const PointerTypes& pointers) const {
    return !run(call_with(pointers), {"-fsyntax-only"});
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw CaseFailure(Status::build_failed,
                      fmt::format("{}: cannot build {} from {}: {}", call_.where, call_.function,
                                  call_.source.filename().string(), cause));
  }

  std::string without_folders(const std::string& log) const {
    auto text = without_folder(log, scratch_folder_);
    for (const fs::path& folder : {copied(call_.source).parent_path(), copied(call_.folder),
                                   call_.source.parent_path(), call_.folder}) {
      text = without_folder(text, folder);
    }
    return text;
  }

 private:
  const char* variable() const { return language_ == Language::c ? "CC" : "CXX"; }

  fs::path copied(const fs::path& path) const {
    return in_copy(call_.copy_root, call_.folder / path);
  }

  /// The job's options, with the copy of its sources ahead of the user's own folders. Those still
  /// serve for what the copy lacks, such as libraries.
  Words options_on_copy() const {
    Words words{"-iquote", call_.source.parent_path()};
    for (std::size_t i = 0; i < options_.size(); ++i) {
      const std::string& word = options_[i];
      const bool is_apart = word == "-I" && i + 1 < options_.size();
      if (word.starts_with("-I"))
        words.push_back("-I" + copied(is_apart ? options_[i + 1] : word.substr(2)).string());
      std::error_code ignored;
      words.push_back(fs::is_regular_file(copied(word), ignored) ? copied(word).string() : word);
    }
    return words;
  }

  std::string call_with(const PointerTypes& pointers) const {
    return call_source(instance_, language_, pointers, spellings_);
  }

  std::optional<std::string> run(const std::string& code, const Words& flags) const {
    const auto caller =
        scratch_folder_ / (language_ == Language::c ? "generated-call.c" : "generated-call.cpp");
    write_file_atomically(caller, code);
    auto words = command_;
    words.insert(words.end(), {"-include", copied(call_.source), caller});
    std::ranges::copy(options_on_copy(), std::back_inserter(words));
    words.insert(words.end(), flags.begin(), flags.end());
    const WorkingFolder job_folder(call_.folder);
    try {
      ChildProcess compiler(words);
      // Whoever started this process holds the deadline.
      compiler.receive_line(std::numeric_limits<double>::infinity());
      if (compiler.succeeded()) return std::nullopt;
      return fmt::format("the compiler ended with {}\n{}", compiler.describe_ending(),
                         trim(without_folders(compiler.take_output())));
    } catch (const std::system_error& error) {
      fail(fmt::format("cannot start {} ({}); install a compiler, or name one in {}",
                       fs::path(words[0]).filename().string(), error.code().message(), variable()));
    }
  }

  const Instance& instance_;
  const NativeCall& call_;
  fs::path scratch_folder_;
  Language language_;
  Words command_;
  Words options_;
  StructSpellings spellings_;
};

const Buffer& buffer_at(const Instance& instance, std::size_t position) {
  return instance.buffers[std::get<BufferArgument>(instance.native->arguments[position]).storage];
}

/// In C a void* suits any pointer. So that it lets structs and arrays through but not numbers of
/// another type, this asks the compiler which number type, if any, each parameter points to.
void refuse_other_number_types(const Compiler& compiler, const Instance& instance,
                               const PointerTypes& untyped) {
  for (const auto& entry : untyped) {
    const auto& buffer = buffer_at(instance, entry.first);
    const auto takes = [&](Scalar scalar) {
      auto pointers = untyped;
      pointers[entry.first] = c_type(scalar);
      return compiler.accepts(pointers);
    };
    if (takes(buffer.type.scalar)) continue;
    for (const auto other :
         {Scalar::f64, Scalar::f32, Scalar::i32, Scalar::i64, Scalar::i16, Scalar::i8}) {
      if (!takes(other)) continue;
      compiler.fail(fmt::format("argument {} is the {} buffer \"{}\", and the function takes {}*",
                                entry.first + 1, type_name(buffer), buffer.name, name_of(other)));
    }
  }
}

/// Exact pointer types come first, since overloads and templates need them. A function that takes
/// pointers to structs or arrays needs the untyped ones.
void link_library(const Compiler& compiler, const Instance& instance, const fs::path& library) {
  PointerTypes exact;
  PointerTypes untyped;
  for (std::size_t i = 0; i < instance.native->arguments.size(); ++i) {
    if (!std::holds_alternative<BufferArgument>(instance.native->arguments[i])) continue;
    exact[i] = compiler.pointee_of(buffer_at(instance, i));
    untyped[i] = "void";
  }
  if (!compiler.link(exact, library)) return;
  if (const auto log = compiler.link(untyped, library)) compiler.fail(*log);
  if (compiler.language() == Language::c) refuse_other_number_types(compiler, instance, untyped);
}

using EntryPoint = void (*)(void**);

std::function<void()> bind_call(EntryPoint entry, const Instance& instance, const Arrays& arrays) {
  const auto arguments = std::make_shared<std::vector<Argument>>(instance.native->arguments);
  std::vector<void*> addresses;
  for (auto& argument : *arguments) {
    const auto* buffer = std::get_if<BufferArgument>(&argument);
    addresses.push_back(buffer != nullptr ? arrays.memory[buffer->storage].data()
                                          : std::get<ScalarArgument>(argument).bytes.data());
  }
  return [entry, addresses, kept_alive = arguments]() mutable { entry(addresses.data()); };
}

/// The linker has kept only the libraries that the function needs, and these are looked for there.
/// clang's OpenMP runtime is not g++'s, and takes no notice of what that one is told.
void find_thread_controls(void* library, UserFunction& function) {
  std::vector<void (*)(int)> setters;
  for (const char* name : {"omp_set_num_threads", "openblas_set_num_threads"}) {
    if (void* setter = find_symbol(library, name))
      setters.push_back(reinterpret_cast<void (*)(int)>(setter));
  }
  if (setters.empty()) return;
  function.shares_our_team = setters.front() == &omp_set_num_threads;
  function.set_threads = [setters](int threads) {
    for (const auto set : setters) set(threads);
  };
}

}  // namespace

UserFunction build_user_function(const Instance& instance, const fs::path& scratch_folder) {
  Compiler compiler(instance, scratch_folder);
  compiler.find_structs();
  // The system takes a path that it has seen for the same library, so each build gets its own.
  static int builds = 0;
  const auto library = fs::absolute(scratch_folder) / fmt::format("native-{}.so", ++builds);
  link_library(compiler, instance, library);
  // It is never closed: OpenMP's threads may still be in its code.
  void* handle = open_library(library);
  void* symbol = handle != nullptr ? find_symbol(handle, entry_point) : nullptr;
  if (symbol == nullptr) compiler.fail(compiler.without_folders(library_error()));
  UserFunction function{.command = compiler.describe(),
                        .source_hash = instance.native->hash,
                        .bind = [entry = reinterpret_cast<EntryPoint>(symbol)](
                                    const Instance& bound, const Arrays& arrays) {
                          return bind_call(entry, bound, arrays);
                        }};
  find_thread_controls(handle, function);
  return function;
}

}  // namespace clcompare::native
