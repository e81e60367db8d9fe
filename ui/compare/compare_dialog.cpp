#include "ui/compare/compare_dialog.h"

#include "core/base/error.h"
#include "core/model/time_text.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>

namespace wg::ui {
namespace {

constexpr int kPathRole = Qt::UserRole;

/// As it can be typed again.
QString exactTimeText(std::int64_t ns) {
    return ns > 0 && ns < kMaxSessionNs ? QString::number(static_cast<double>(ns) / 1e9, 'g', 15) + " s" : QString();
}

} // namespace

CompareDialog::CompareDialog(CompareRequest request, const QStringList& offered, const QStringList& rangeNames,
                             QWidget* parent)
    : QDialog(parent), m_request(std::move(request)), m_basis(new QComboBox), m_problem(plainLabel({}, "error")) {
    setWindowTitle(tr("Compare Sessions"));
    auto* sides = new QHBoxLayout;
    sides->setSpacing(20);
    for (const std::size_t side : {kBase, kNext}) {
        sides->addWidget(makeSide(side, offered, rangeNames));
    }
    // A range against a whole run is seldom meant, so the new side follows until it is given a range of its own.
    connect(m_fields[kBase].range, &QComboBox::currentTextChanged, this,
            [next = m_fields[kNext].range, before = m_fields[kBase].range->currentText()](const QString& text) mutable {
                if (next->currentText() == before) {
                    next->setCurrentText(text);
                }
                before = text;
            });
    m_basis->setAccessibleName(tr("Basis"));
    m_basis->addItems({tr("Per iteration if their numbers differ"), tr("Whole runs"), tr("Per iteration")});
    m_basis->setCurrentIndex(static_cast<int>(m_request.basis));
    m_problem->setAccessibleName(tr("Problem"));
    m_problem->setWordWrap(true);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton(tr("Compare"), QDialogButtonBox::AcceptRole)->setDefault(true);
    connect(buttons, &QDialogButtonBox::accepted, this, &CompareDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    auto* bottom = new QHBoxLayout;
    bottom->addWidget(m_basis);
    bottom->addWidget(buttons);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(plainLabel(
        tr("Tick several runs on each side, so that a real change can be told from run-to-run noise."), "faint"));
    layout->addLayout(sides);
    layout->addWidget(m_problem);
    layout->addLayout(bottom);
    resize(fontMetrics().horizontalAdvance('0') * 100, fontMetrics().height() * 30);
}

QWidget* CompareDialog::makeSide(std::size_t side, const QStringList& offered, const QStringList& rangeNames) {
    const QString title = side == kBase ? tr("Base") : tr("New");
    const Limits& limits = m_request.limits[side];
    const auto field = [&](const QString& name, const QString& text, const QString& example) {
        auto* edit = new QLineEdit(text);
        edit->setAccessibleName(title + ' ' + name);
        edit->setPlaceholderText(example);
        return edit;
    };
    SideFields& fields = m_fields[side] = {
        new QListWidget, new QComboBox,
        field(tr("from"), exactTimeText(limits.time.value_or(TimeSpan()).startNs), tr("the start, or 1.5s")),
        field(tr("to"), exactTimeText(limits.time.value_or(TimeSpan()).endNs), tr("the end, or 1700ms")),
        field(tr("warm-up"),
              limits.warmUpIterations > 0 ? QString::number(limits.warmUpIterations) : exactTimeText(limits.warmUpNs),
              tr("iterations such as 2, or 200ms"))};
    fields.files->setAccessibleName(tr("%1 runs").arg(title));
    fields.files->setSelectionMode(QAbstractItemView::NoSelection);
    fields.files->setTextElideMode(Qt::ElideMiddle);
    fields.files->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    for (const QString& path : offered) {
        addFile(side, path, false);
    }
    for (const std::filesystem::path& file : m_request.files[side]) {
        addFile(side, qs(file), true);
    }
    fields.range->setAccessibleName(tr("%1 range").arg(title));
    fields.range->setEditable(true);
    fields.range->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    fields.range->addItems(rangeNames);
    fields.range->setCurrentText(qs(limits.range));
    fields.range->lineEdit()->setPlaceholderText(tr("the whole run"));
    auto* add = new QPushButton(tr("Add Files…"));
    add->setAutoDefault(false);
    connect(add, &QPushButton::clicked, this, [this, side] { askForFiles(side); });

    auto* heading = new QHBoxLayout;
    heading->addWidget(headingLabel(title, 1.1), 1);
    heading->addWidget(add);
    auto* form = new QFormLayout;
    form->addRow(tr("NVTX range"), fields.range);
    form->addRow(tr("From"), fields.from);
    form->addRow(tr("To"), fields.to);
    form->addRow(tr("Skip warm-up"), fields.warmUp);
    auto* column = new QWidget;
    auto* layout = new QVBoxLayout(column);
    layout->setContentsMargins({});
    layout->addLayout(heading);
    layout->addWidget(fields.files);
    layout->addLayout(form);
    return column;
}

void CompareDialog::addFile(std::size_t side, const QString& path, bool isTicked) {
    QListWidget& list = *m_fields[side].files;
    int row = 0;
    while (row < list.count() && list.item(row)->data(kPathRole) != path) {
        ++row;
    }
    QListWidgetItem* item =
        row < list.count() ? list.item(row) : new QListWidgetItem(oneLine(pathOf(path).filename().string()), &list);
    item->setData(kPathRole, path);
    item->setSizeHint({0, fontMetrics().height() + 8});
    item->setToolTip(asTooltip(path));
    item->setCheckState(isTicked ? Qt::Checked : Qt::Unchecked);
}

void CompareDialog::askForFiles(std::size_t side) {
    auto* dialog = new QFileDialog(this, side == kBase ? tr("Runs of the Base") : tr("Runs of the New Version"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFiles);
    connect(dialog, &QFileDialog::filesSelected, this, [this, side](const QStringList& paths) {
        for (const QString& path : paths) {
            addFile(side, path, true);
        }
        m_fields[side].files->scrollToBottom();
    });
    dialog->open();
}

void CompareDialog::accept() try {
    const auto word = [](const QLineEdit* field) { return field->text().trimmed().toStdString(); };
    for (const std::size_t side : {kBase, kNext}) {
        const SideFields& fields = m_fields[side];
        m_request.files[side].clear();
        for (int row = 0; row < fields.files->count(); ++row) {
            if (const QListWidgetItem* item = fields.files->item(row); item->checkState() == Qt::Checked) {
                m_request.files[side].push_back(pathOf(item->data(kPathRole).toString()));
            }
        }
        if (m_request.files[side].empty()) {
            m_problem->setText(tr("Tick at least one run on each side."));
            return;
        }
        m_request.limits[side] = {parseTimeRange(word(fields.from), word(fields.to)),
                                  fields.range->currentText().toStdString()};
        m_request.limits[side].setWarmUp(word(fields.warmUp));
    }
    m_request.basis = static_cast<Basis>(m_basis->currentIndex());
    QDialog::accept();
} catch (const Error& error) {
    m_problem->setText(error.what());
}

} // namespace wg::ui
