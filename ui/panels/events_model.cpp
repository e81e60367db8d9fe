#include "ui/panels/events_model.h"

#include "core/base/error.h"
#include "ui/common/event_colours.h"
#include "ui/common/wording.h"

#include <QColor>

namespace wg::ui {
namespace {

/// In the order of `EventsModel::Column`, and in the words that the rest of the window uses.
table::Columns<EventRow> eventTableColumns(const Catalog& catalog) {
    table::Columns<EventRow> columns =
        table::pick(eventColumns(catalog), {"name", "kind", "start_ns", "duration_ns", "Where", "Size", "correlation"});
    columns[EventsModel::Kind].shown = [](const EventRow& event) { return Wording::kind(event.kind).toStdString(); };
    columns[EventsModel::Start].title = "Start";
    columns[EventsModel::Start].shown = [](const EventRow& event) {
        return timeText(event.span.startNs).toStdString();
    };
    columns[EventsModel::Duration].appliesTo = [](const EventRow& event) { return lasts(event.kind, event.span); };
    columns[EventsModel::Place].shown = [&catalog](const EventRow& event) {
        return Wording::place(catalog, catalog.track(event.track)).toStdString();
    };
    return columns;
}

struct Fetched {
    std::vector<EventRow> events;
    QString failure;
};

} // namespace

EventsModel::EventsModel(Document& document)
    : ColumnModel(eventTableColumns(document.catalog())), m_document(document), m_catalog(document.catalog()),
      m_reader(document.makeReader()) {}

EventOrder EventsModel::orderOf(int column) {
    constexpr std::array<EventOrder, ColumnCount> kOrders{EventOrder::Name,       EventOrder::Kind,  EventOrder::Start,
                                                          EventOrder::Duration,   EventOrder::Place, EventOrder::Size,
                                                          EventOrder::Correlation};
    return kOrders.at(static_cast<std::size_t>(column));
}

void EventsModel::setQuery(const EventQuery& query) {
    m_listSize.reset();
    m_isFetching = false;
    m_shown = {};
    showRows({});
    Q_EMIT listChanged();
    m_reader.replace([this, query](SessionReader& reader) { return m_list.emplace(reader, query).size(); },
                     [this](std::int64_t size) {
                         m_listSize = size;
                         Q_EMIT listChanged();
                         fetch();
                     });
}

void EventsModel::moveWindow(std::int64_t first, int rows) {
    m_wanted = {first, rows};
    fetch();
}

void EventsModel::fetch() {
    if (!m_listSize || m_wanted == m_shown || std::exchange(m_isFetching, true)) {
        return;
    }
    m_reader.post(
        [this, window = m_wanted](SessionReader&) {
            Fetched fetched;
            try {
                for (auto position = window.first; position < std::min(window.first + window.rows, m_list->size());
                     ++position) {
                    fetched.events.push_back({m_list->at(position)});
                }
            } catch (const Error& error) {
                // The rest of the list can still be scrolled to.
                fetched.failure = QString::fromUtf8(error.what());
            }
            return fetched;
        },
        [this, window = m_wanted](Fetched fetched) {
            if (!fetched.failure.isEmpty()) {
                Q_EMIT m_document.failed(fetched.failure);
            }
            m_isFetching = false;
            m_shown = window;
            showRows(std::move(fetched.events));
            fetch();
        });
}

void EventsModel::locate(const StoredEvent& event, const std::function<void(std::int64_t)>& found) {
    if (m_listSize) {
        m_reader.post([this, event](SessionReader&) { return m_list->positionOf(event); },
                      [found](MaybeInt position) {
                          if (position) {
                              found(*position);
                          }
                      });
    }
}

QVariant EventsModel::data(const QModelIndex& index, int role) const {
    if (role == Qt::DecorationRole && index.column() == Title) {
        return QColor(colourOf(m_catalog.name(row(index.row()).name)));
    }
    return ColumnModel::data(index, role);
}

} // namespace wg::ui
