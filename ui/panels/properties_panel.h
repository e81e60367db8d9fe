#pragma once

#include "ui/common/fact_sheet.h"
#include "ui/document/document.h"

namespace wg::ui {

/// Describes the selected event and range, or else the session.
class PropertiesPanel : public FactSheet {
    Q_OBJECT

public:
    explicit PropertiesPanel(Document& document);

private:
    void refresh();
    void describeTotals(const Totals& totals);
    void describeSession();
    void describeRange(TimeSpan range);
    void describeEvent(const EventDetails& details);
    void describeArguments(const Arguments& arguments);
    void describeLinks(const EventDetails& details);
    void describeKind(const EventDetails& details);
    void describePartners(const EventDetails& details);

    Document& m_document;
};

} // namespace wg::ui
