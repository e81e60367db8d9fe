#include "core/output/report/trace_report.h"

#include "core/output/report/event_columns.h"
#include "core/output/table/writer.h"

namespace wg {

void writeTrace(std::ostream& out, SessionReader& reader, const EventQuery& query, ReportFormat format,
                const Progress& progress) {
    const Catalog& catalog = reader.session().catalog;
    table::Columns<EventRow> columns = eventColumns(catalog);
    if (isForPeople(format)) {
        columns = table::pick(columns, {"name", "start_ns", "duration_ns", "kind", "process", "Where", "Details"});
    }
    table::Writer<EventRow> writer(out, format, std::move(columns),
                                   {.jsonFields = {{"simulated", catalog.info.simulated}}, .jsonKey = "events"});
    EventList(reader, query).forEach(progress, [&](const EventRow& event) {
        writer.add(event);
        return out.good();
    });
    writer.finish();
}

} // namespace wg
