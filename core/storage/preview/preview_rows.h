#pragma once

#include "core/storage/preview/preview_picture.h"

#include <array>

namespace wg {

/// Gives events their rows, as the index will, but with one row for all the names that it would set apart.
class PreviewRows {
public:
    explicit PreviewRows(std::size_t mostRows) : m_mostRows(mostRows) {}

    /// Gives the event a row, if there is room for one.
    void admit(const Event& event, const Catalog& catalog) {
        if (!rowOf(event)) {
            addRow(event, catalog);
        }
    }
    [[nodiscard]] std::optional<std::size_t> rowOf(const Event& event) const {
        const std::size_t track = indexOf(event.track);
        const std::uint16_t number = track < m_numbers.size() ? m_numbers[track][indexOf(event.kind)] : 0;
        return number == 0 ? std::nullopt : std::optional<std::size_t>(number - 1);
    }
    [[nodiscard]] std::size_t size() const { return m_rows.size(); }

    /// Notes what the rows' processes, threads, devices and streams are called.
    void describe(const Catalog& catalog);
    /// With no cells, in the order of `rowOf`.
    [[nodiscard]] const std::vector<PreviewRow>& rows() const { return m_rows; }

private:
    void addRow(const Event& event, const Catalog& catalog);

    std::size_t m_mostRows;
    std::vector<PreviewRow> m_rows;
    /// By track and kind of event. They count from 1, and 0 is none.
    std::vector<std::array<std::uint16_t, kEventKindCount>> m_numbers;
    std::map<std::pair<Track, RowKind>, std::uint16_t> m_numbersByPlace;
};

/// Within one file: each process with its threads, and then the devices.
bool comesAbove(const PreviewRow& a, const PreviewRow& b);

} // namespace wg
