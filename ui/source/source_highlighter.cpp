#include "ui/source/source_highlighter.h"

#include "ui/common/theme.h"

#include <QRegularExpression>

namespace wg::ui {

SourceHighlighter::SourceHighlighter(QTextDocument* document) : QSyntaxHighlighter(document) {
    connect(&Theme::current(), &Theme::changed, this, &QSyntaxHighlighter::rehighlight);
}

void SourceHighlighter::highlightBlock(const QString& text) {
    constexpr int kInComment = 1;
    // The groups are comments and strings, the start of one that goes on past the line, and CUDA's words.
    static const QRegularExpression cudaToken(
        R"((//.*|/\*.*?\*/|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)')|(/\*.*)|(\b__\w+__\b|\b(?:thread|block)Idx\b|\b(?:block|grid)Dim\b|<<<|>>>)|)"
        R"(^\s*#\s*\w+|\b(?:auto|bool|break|case|char|class|const|constexpr|continue|do|double|else|enum|false|float|for|if|)"
        R"(inline|int|long|namespace|nullptr|return|short|sizeof|static|struct|switch|template|true|typename|unsigned|using|void|while)\b)");
    static const QRegularExpression pythonToken(
        R"((#.*|""".*?"""|"(?!"")(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')|(""".*)|\b(?:and|as|assert|async|await|break|class|continue|def|elif|)"
        R"(else|except|False|finally|for|from|if|import|in|is|lambda|None|not|or|pass|raise|return|True|try|while|with|yield)\b)");
    const bool isPython = m_language == Language::Python;
    const QRegularExpression& token = isPython ? pythonToken : cudaToken;
    const QString closer = isPython ? R"(""")" : "*/";
    const ThemeColours& theme = Theme::colours();
    const bool startsInComment = previousBlockState() == kInComment;
    const qsizetype close = startsInComment ? text.indexOf(closer) : 0;
    const qsizetype start = !startsInComment ? 0 : close < 0 ? text.size() : close + closer.size();
    setFormat(0, static_cast<int>(start), theme.faintText);
    setCurrentBlockState(close < 0 ? kInComment : 0);
    for (const QRegularExpressionMatch& match : token.globalMatch(text, start)) {
        const int group = match.lastCapturedIndex();
        setFormat(static_cast<int>(match.capturedStart()), static_cast<int>(match.capturedLength()),
                  group == 0   ? theme.accent
                  : group == 3 ? theme.warning
                               : theme.faintText);
        if (group == 2) {
            setCurrentBlockState(kInComment);
        }
    }
}

} // namespace wg::ui
