#include "native/team_lead.hpp"

#include <doctest/doctest.h>

using clcompare::native::TeamLead;

TEST_CASE("fewer threads are tried again for less work, and once the team has slowed") {
  TeamLead lead;
  CHECK_FALSE(lead.holds(1e6, 20e-6));
  CHECK(lead.note(1e6, {16, 20e-6}, {4, 60e-6}));
  CHECK(lead.holds(4e6, 80e-6));
  CHECK_FALSE(lead.holds(5e5, 10e-6));
  CHECK_FALSE(lead.holds(4e6, 4e-3));
}

TEST_CASE("a narrow lead, a tiny run, a stall and uncounted work settle nothing") {
  TeamLead lead;
  CHECK_FALSE(lead.note(1e6, {16, 20e-6}, {4, 30e-6}));
  CHECK_FALSE(lead.note(1e6, {16, 3e-6}, {4, 9e-6}));
  CHECK_FALSE(lead.note(1e6, {16, 4e-3}, {4, 12e-3}));
  CHECK_FALSE(lead.holds(4e6, 1e-6));
  lead.note(0, {16, 20e-6}, {4, 60e-6});
  CHECK_FALSE(lead.holds(0, 20e-6));
}
