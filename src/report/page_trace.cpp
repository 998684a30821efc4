#include "report/page_trace.hpp"

#include "report/trace_text.hpp"

namespace clcompare {

Json trace_data(const ResultIndex& index) {
  const Trace& trace = index.result().trace.value();
  const TraceText text = describe_trace(index, true);
  Json data{{"program", trace.program},    {"answer", text.answer},
            {"wall_s", trace.wall_s},      {"split", Json::array()},
            {"findings", Json::array()},   {"without_findings", text.without_findings},
            {"tables", text.tables},       {"notes", text.notes},
            {"next_step", text.next_step}, {"next_command", text.next_command}};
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
  for (const RankedFinding& finding : text.findings) {
    data["findings"].push_back({{"message", finding.message},
                                {"stake", finding.stake},
                                {"quotes", finding.quotes},
                                {"evidence", finding.evidence},
                                {"advice", finding.advice}});
  }
  return data;
}

}  // namespace clcompare
