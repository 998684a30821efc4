# The build step of clcompare_embed: writes OUTPUT, a C++ file that holds FILES.
set(entries "")
foreach(path IN LISTS FILES)
  file(RELATIVE_PATH key "${BASE}" "${path}")
  if(key MATCHES "^\\.\\./")
    get_filename_component(key "${path}" NAME)
  endif()
  file(READ "${path}" bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "      {\"${key}\", \"${bytes}\"sv},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"clcompare/core/embedded.hpp\"
namespace clcompare {
const EmbeddedFiles& ${FUNCTION}() {
  using namespace std::string_view_literals;
  static const EmbeddedFiles files{
${entries}  };
  return files;
}
}
")
