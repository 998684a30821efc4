#pragma once

#include "rewrite/reading/open_body.hpp"

namespace clcompare::rewrite {

Node& read_expression(OpenBody& body, CXCursor cursor);

}  // namespace clcompare::rewrite
