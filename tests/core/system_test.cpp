#include <system_error>

#include <doctest/doctest.h>

#include "clcompare/core/child_process.hpp"
#include "clcompare/core/errors.hpp"
#include "clcompare/core/files.hpp"

using namespace clcompare;
using Outcome = ChildProcess::Outcome;

TEST_CASE("a child's messages are kept apart from what it prints") {
  ChildProcess child(
      {"sh", "-c", "read -r word <&3; echo printed; echo \"$word $EXTRA\" >&3; exit 4"},
      {{"EXTRA", "back"}});
  child.send_line("there");
  CHECK(child.receive_line(60).line == "there back");
  CHECK(child.receive_line(60).outcome == Outcome::ended);
  CHECK(child.take_output() == "printed\n");
  CHECK(child.describe_ending() == "exit code 4");
}

TEST_CASE("a silent child times out, and so does one that only prints") {
  CHECK(ChildProcess({"sleep", "600"}).receive_line(0.05).outcome == Outcome::timed_out);
  ChildProcess chatter({"yes"});
  CHECK(chatter.receive_line(0.2).outcome == Outcome::timed_out);
  CHECK(chatter.take_output().size() < 20000);
}

TEST_CASE("a program that does not exist cannot start") {
  CHECK_THROWS_AS(ChildProcess({"no-such-program-anywhere"}), std::system_error);
}

TEST_CASE("text loses its byte-order mark, and a long file is refused") {
  const TemporaryFolder folder;
  const auto path = folder.path() / "naïve text";
  write_file_atomically(path, "\xEF\xBB\xBFwords");
  CHECK(read_text_file(path, 100) == "words");
  CHECK_THROWS_AS(read_text_file(path, 4), InputError);
  CHECK_THROWS_AS(read_text_file(folder.path(), 100), InputError);
}

TEST_CASE("replacing a file keeps the link to it, and its permissions") {
  namespace fs = std::filesystem;
  const TemporaryFolder folder;
  write_file_atomically(folder.path() / "file", "old");
  fs::permissions(folder.path() / "file", fs::perms::owner_all);
  fs::create_symlink("file", folder.path() / "link");
  write_file_atomically(folder.path() / "link", "new");
  CHECK(read_text_file(folder.path() / "file", 100) == "new");
  CHECK(fs::status(folder.path() / "file").permissions() == fs::perms::owner_all);
}

TEST_CASE("a folder, or a file in a missing one, is not writable") {
  const TemporaryFolder folder;
  CHECK_THROWS_AS(require_writable(folder.path()), InputError);
  CHECK_THROWS_AS(require_writable(folder.path() / "missing" / "file"), InputError);
  create_folders(folder.path() / "empty");
  require_writable(folder.path() / "empty" / "file");
  CHECK(std::filesystem::is_empty(folder.path() / "empty"));
}
