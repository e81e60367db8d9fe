#include "ui/source/timed_source.h"

#include "core/analysis/host/wording.h"
#include "core/run/debug/source_files.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

#include <QBoxLayout>
#include <QLabel>
#include <QStackedLayout>

namespace wg::ui {

TimedSource::TimedSource(const Session& session, const QString& name)
    : m_session(session), m_title(plainLabel({}, "faint")), m_view(new SourceView), m_placeholder(new Placeholder),
      m_pages(new QStackedLayout) {
    m_view->setAccessibleName(name);
    m_view->setLineWrapMode(QPlainTextEdit::WidgetWidth);
    m_title->setContentsMargins(8, 3, 8, 3);
    m_title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_title);
    layout->addLayout(m_pages);
    m_pages->addWidget(m_placeholder);
    m_pages->addWidget(m_view);
    m_placeholder->explain(tr("Click a function to see its lines."));
}

std::string TimedSource::textOf(const std::filesystem::path& file) const {
    // PyTorch's profiler gives paths from the script's folder, in which its trace is often saved too.
    const std::optional<RunSettings>& run = m_session.catalog.info.run;
    const std::filesystem::path folder =
        run ? std::filesystem::path(run->directory) : m_session.sourcePath.parent_path();
    return sourceTextOf(folder / file);
}

bool TimedSource::showFrame(const SourceFrame& frame, std::map<int, SourceView::Mark> marks) {
    m_title->setText(oneLine(host::titleOf(frame)));
    m_title->setToolTip(asTooltip(oneLine(frame.file)));
    const std::string text = frame.file.empty() ? "" : textOf(frame.file);
    m_pages->setCurrentIndex(text.empty() ? 0 : 1);
    if (text.empty()) {
        const QString withoutLines = isUsers(frame) ? tr("This code has no line information. Build it with -g.")
                                                    : tr("This code has no line information.");
        m_placeholder->explain(frame.file.empty() ? withoutLines
                                                  : tr("%1 is not on this machine.").arg(oneLine(frame.file)));
        return false;
    }
    m_view->setSource(qs(text), std::move(marks), frame.language);
    m_view->goToLine(static_cast<int>(frame.line));
    return true;
}

} // namespace wg::ui
