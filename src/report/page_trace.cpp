#include "report/page_trace.hpp"

#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/text.hpp"
#include "clcompare/core/units.hpp"
#include "report/page_answer.hpp"
#include "report/trace_text.hpp"

namespace clcompare {

Json trace_data(const ResultIndex& index) {
  const Trace& trace = index.result().trace.value();
  const TraceText text = describe_trace(index, true);
  Json data{{"program", trace.program},  {"wall_s", trace.wall_s}, {"split", Json::array()},
            {"findings", Json::array()}, {"tables", text.tables},  {"notes", text.notes}};
  for (const SplitRow& row : text.split) {
    const Activity& activity = activities.at(row.activity);
    std::vector<double> overview_s;
    overview_s.reserve(trace.overview.size());
    for (const TimeSplit& stretch : trace.overview) overview_s.push_back(stretch.*activity.field);
    data["split"].push_back({{"activity", row.activity},
                             {"label", activity.label},
                             {"seconds", row.seconds},
                             {"share", row.share},
                             {"note", row.note},
                             {"overview_s", overview_s}});
  }
  // They are the result's findings in its order, worded for a whole program.
  for (std::size_t i = 0; i < text.findings.size(); ++i) {
    const Finding& finding = index.result().findings.at(i);
    Json& entry = data["findings"].emplace_back(finding_data(index, finding));
    entry["message"] = text.findings[i].message;
    entry["stake"] = stake_in_program(finding);
  }
  return data;
}

}  // namespace clcompare
