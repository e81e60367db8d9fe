#include "ui/panels/events_model.h"

#include "core/base/error.h"
#include "ui/common/event_colours.h"
#include "ui/common/table_terms.h"
#include "ui/common/text.h"
#include "ui/common/wording.h"

#include <QColor>

namespace wg::ui {
namespace {

QVariant alignmentOfEventColumn(int column) {
    return cellAlignment(column == EventsModel::Title || column == EventsModel::Kind || column == EventsModel::Place);
}

struct Fetched {
    std::vector<StoredEvent> events;
    QString failure;
};

} // namespace

EventsModel::EventsModel(Document& document)
    : m_document(document), m_catalog(document.catalog()), m_reader(document.makeReader()) {}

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
    setEvents({});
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
                    fetched.events.push_back(m_list->at(position));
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
            setEvents(std::move(fetched.events));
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

void EventsModel::setEvents(std::vector<StoredEvent> events) {
    beginResetModel();
    m_events = std::move(events);
    endResetModel();
}

int EventsModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_events.size());
}

int EventsModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QString EventsModel::text(const StoredEvent& event, Column column) const {
    switch (column) {
    case Title: return oneLine(m_catalog.name(event.name).brief);
    case Kind: return Wording::kind(event.kind);
    case Start: return timeText(event.span.startNs);
    case Duration: return isInstant(event.kind) ? QString() : durationText(event.span.durationNs());
    case Place: return Wording::place(m_catalog, m_catalog.track(event.track));
    case Size:
        return !hasAmount(event.kind) || !event.value ? QString()
               : hasBytes(event.kind)                 ? bytesText(*event.value)
                                                      : tr("%1 faults").arg(countText(*event.value));
    default: return event.correlation == 0 ? QString() : QString::number(event.correlation);
    }
}

QVariant EventsModel::data(const QModelIndex& index, int role) const {
    const StoredEvent& event = m_events.at(static_cast<std::size_t>(index.row()));
    const auto column = static_cast<Column>(index.column());
    switch (role) {
    case Qt::DisplayRole: return text(event, column);
    case Qt::TextAlignmentRole: return alignmentOfEventColumn(column);
    case Qt::DecorationRole: return column == Title ? QColor(colourOf(m_catalog.name(event.name))) : QVariant();
    case Qt::ToolTipRole: return column == Title ? asTooltip(oneLine(m_catalog.name(event.name).full)) : QVariant();
    default: return {};
    }
}

QVariant EventsModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation == Qt::Horizontal && role == Qt::DisplayRole) {
        return QStringList{tr("Name"),  tr("Kind"), tr("Start"),      tr("Duration"),
                           tr("Where"), tr("Size"), tr("Correlation")}
            .at(section);
    }
    return role == Qt::TextAlignmentRole ? alignmentOfEventColumn(section) : QVariant();
}

} // namespace wg::ui
