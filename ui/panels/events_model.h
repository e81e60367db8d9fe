#pragma once

#include "core/output/report/event_columns.h"
#include "core/storage/event_list.h"
#include "ui/common/column_model.h"
#include "ui/document/document.h"

namespace wg::ui {

/// A window of one screenful onto a list of events. Qt's views spend memory on every row of a model, so they are shown
/// only this much; rows are fetched off the GUI thread.
class EventsModel : public ColumnModel<EventRow> {
    Q_OBJECT

public:
    enum Column : std::uint8_t { Title, Kind, Start, Duration, Place, Size, Correlation, ColumnCount };

    explicit EventsModel(Document& document);

    void setQuery(const EventQuery& query);
    void moveWindow(std::int64_t first, int rows);
    /// Looks up where an event is in the list; `found` is not called if it is not there.
    void locate(const StoredEvent& event, const std::function<void(std::int64_t)>& found);

    /// Empty while the list is being made.
    [[nodiscard]] MaybeInt listSize() const { return m_listSize; }
    [[nodiscard]] std::int64_t firstPosition() const { return m_shown.first; }

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;

    static EventOrder orderOf(int column);

Q_SIGNALS:
    void listChanged();

private:
    struct Window {
        std::int64_t first = 0;
        int rows = 0;
        bool operator==(const Window&) const = default;
    };

    void fetch();

    Document& m_document;
    const Catalog& m_catalog;
    MaybeInt m_listSize;
    Window m_wanted;
    Window m_shown;
    bool m_isFetching = false;
    /// Only jobs of `m_reader` touch it.
    std::optional<EventList> m_list;
    ReaderQueue m_reader;
};

} // namespace wg::ui
