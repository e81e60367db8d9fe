#include "ui/common/run_header.h"

#include "core/model/secrets.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

#include <QBoxLayout>
#include <QLabel>

namespace wg::ui {

QWidget* runHeader(const RunSettings& run, QLabel* status, const QList<QWidget*>& controls) {
    std::vector<std::string> words = maskForOwnRun(run).maskWords(run.arguments);
    words.insert(words.begin(), std::filesystem::path(run.executable).filename());
    QLabel* heading = headingLabel(oneLine((run.host.empty() ? "" : run.host + ": ") + shellWords(words)), 1.15);
    heading->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    heading->setToolTip(asTooltip(qs(run.executable)));
    auto* texts = new QVBoxLayout;
    texts->setSpacing(2);
    texts->addWidget(heading);
    texts->addWidget(status);
    auto* header = new QWidget;
    auto* layout = new QHBoxLayout(header);
    layout->setContentsMargins(12, 8, 12, 8);
    layout->addLayout(texts, 1);
    for (QWidget* control : controls) {
        layout->addWidget(control);
    }
    return header;
}

} // namespace wg::ui
