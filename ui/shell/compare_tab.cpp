#include "ui/shell/compare_tab.h"

#include "core/analysis/collectives/alignment.h"
#include "core/base/error.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace wg::ui {
namespace {

std::shared_ptr<const Sides> openAndRead(const CompareRequest& request, const Progress& progress) {
    Both<SideRequest> sides;
    for (const std::size_t side : {kBase, kNext}) {
        sides[side].limits = request.limits[side];
        for (const std::filesystem::path& file : request.files[side]) {
            const auto merged = request.merged.find(file);
            sides[side].runs.push_back(merged != request.merged.end()
                                           ? merged->second
                                           : openWithClocks({file}, collectives::Clocks::Aligned, progress));
        }
    }
    return std::make_shared<const Sides>(readSides(sides, request.basis, progress));
}

} // namespace

CompareTab::CompareTab(const CompareRequest& request) : m_request(request) {
    connect(&m_jobs, &JobQueue::failed, this, [this](const QString& message) {
        if (m_view != nullptr) {
            endWaiting();
            showError(this, message);
        } else {
            m_failure = message;
            m_waiting->fail(message);
        }
    });
    read(request);
}

QString CompareTab::title() const {
    const auto nameOf = [this](std::size_t side) {
        const std::vector<std::filesystem::path>& files = m_request.files[side];
        return oneLine(files.front().stem().string()) + (files.size() > 1 ? QString(" ×%1").arg(files.size()) : "");
    };
    return nameOf(kBase) + " → " + nameOf(kNext);
}

void CompareTab::read(const CompareRequest& request) {
    const auto status = std::make_shared<JobStatus>();
    endWaiting();
    m_waiting = new WaitingPage(tr("Comparing"));
    m_waiting->follow(
        status, [] { return tr("Opening…"); }, tr("Cancel"));
    setCurrentIndex(addWidget(m_waiting));
    connect(m_waiting, &WaitingPage::closeRequested, this, &CompareTab::closeRequested);
    connect(m_waiting, &WaitingPage::stopRequested, this,
            [this] { m_view != nullptr ? endWaiting() : Q_EMIT closeRequested(); });
    m_jobs.post([request, status](const std::stop_token& stop) { return openAndRead(request, status->reporter(stop)); },
                [this, request](const std::shared_ptr<const Sides>& sides) {
                    m_request = request;
                    try {
                        present(sides, m_view != nullptr ? m_view->options() : CompareOptions());
                    } catch (const Error&) {
                        // They named kernels that the sides no longer have.
                        present(sides, {});
                    }
                });
}

void CompareTab::endWaiting() {
    m_jobs.cancelAll();
    if (m_waiting != nullptr) {
        removeWidget(m_waiting);
        std::exchange(m_waiting, nullptr)->deleteLater();
    }
}

void CompareTab::present(const std::shared_ptr<const Sides>& sides, const CompareOptions& options) {
    if (CompareView* old = std::exchange(m_view, new CompareView(sides, options))) {
        removeWidget(old);
        old->deleteLater();
    }
    endWaiting();
    connect(m_view, &CompareView::swapRequested, this, &CompareTab::swapSides);
    connect(m_view, &CompareView::changeRequested, this, &CompareTab::changeRequested);
    setCurrentIndex(addWidget(m_view));
    setFocusProxy(m_view);
    if (isVisible()) {
        setFocus();
    }
    Q_EMIT changed();
}

void CompareTab::swapSides() {
    CompareOptions options = m_view->options();
    std::ranges::for_each(options.pairing.pairs, std::ranges::reverse);
    std::ranges::reverse(m_request.files);
    std::ranges::reverse(m_request.limits);
    present(std::make_shared<const Sides>(m_view->comparison().sides->swapped()), options);
}

} // namespace wg::ui
