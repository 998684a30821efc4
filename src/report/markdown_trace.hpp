#pragma once

#include "clcompare/analysis/comparison.hpp"
#include "report/markdown_writer.hpp"

namespace clcompare {

void write_trace(MarkdownWriter& out, const ResultIndex& index);

}  // namespace clcompare
