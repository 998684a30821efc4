#include "clcompare/result/site.hpp"

#include <doctest/doctest.h>

using namespace clcompare;

TEST_CASE("calls past the limit of lines are counted without one") {
  std::vector<Site> sites;
  for (int pass = 0; pass < 2; ++pass) {
    for (int line = 1; line <= 1500; ++line)
      add_site(sites, {.place = {line, "main.c"}, .call = "clFinish"}, 1, 0.5);
  }
  REQUIRE(sites.size() == 1025);
  CHECK(sites[1023].count == 2);
  CHECK(sites.back().place == CodePlace{});
  CHECK(sites.back().call == "clFinish");
  CHECK(sites.back().count == 2 * (1500 - 1024));
  CHECK(sites.back().seconds == 1500 - 1024);
}
