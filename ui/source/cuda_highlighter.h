#pragma once

#include <QSyntaxHighlighter>

namespace wg::ui {

/// Enough colour to find one's way: comments, strings, keywords, and CUDA's own words.
class CudaHighlighter : public QSyntaxHighlighter {
    Q_OBJECT

public:
    explicit CudaHighlighter(QTextDocument* document);

protected:
    void highlightBlock(const QString& text) override;
};

} // namespace wg::ui
