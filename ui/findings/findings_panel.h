#pragma once

#include "ui/document/document.h"
#include "ui/findings/finding_list.h"

#include <QStackedWidget>

class QComboBox;
class QLabel;

namespace wg::ui {

class BreakdownBar;
class Placeholder;

/// Where the time went, what to change, and what that would gain.
class FindingsPanel : public QStackedWidget {
    Q_OBJECT

public:
    explicit FindingsPanel(Document& document);

private:
    /// In the panel of the host's code, or of the kernel's.
    void showLine(const Finding& finding);
    [[nodiscard]] bool isAboutKernel(const Finding& finding) const;
    std::vector<FindingList::Link> linksOf(const Finding& finding);
    QWidget* makeHeading();
    void refresh();
    [[nodiscard]] bool isLarge() const;
    /// A large session follows the selected range only when asked to.
    void followRange(bool isAsked);
    void showFindings();
    void showBreakdown();
    void lightFinding(const Finding& finding);
    void lightCause(bottlenecks::Cause cause);
    void askForPage();

    Document& m_document;
    Explainer& m_explainer;
    Placeholder* m_placeholder;
    QLabel* m_headline;
    QLabel* m_rest;
    QComboBox* m_device;
    BreakdownBar* m_bar;
    FindingList* m_findings;
    bool m_hasShown = false;
};

} // namespace wg::ui
