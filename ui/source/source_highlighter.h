#pragma once

#include "core/model/source_frame.h"

#include <QSyntaxHighlighter>

namespace wg::ui {

/// Enough colour to find one's way: comments, strings, keywords, and CUDA's own words.
class SourceHighlighter : public QSyntaxHighlighter {
    Q_OBJECT

public:
    explicit SourceHighlighter(QTextDocument* document);

    /// For the text that comes next. Native means CUDA C++.
    void setLanguage(Language language) { m_language = language; }

protected:
    void highlightBlock(const QString& text) override;

private:
    Language m_language = Language::Native;
};

} // namespace wg::ui
