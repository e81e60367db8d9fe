#pragma once

#include <QColor>
#include <QIcon>
#include <QObject>

class QDBusVariant;

namespace wg::ui {

enum class ThemeChoice : std::uint8_t { Desktop, Light, Dark };

struct ThemeColours {
    bool isDark = false;
    /// Bars and headers around the content.
    QColor window;
    QColor base;
    QColor stripe;
    QColor line;
    QColor text;
    QColor faintText;
    QColor accent;
    QColor selection;
    QColor warning;
    QColor error;
};

/// Styles the application. There is one, made after the `QApplication`.
class Theme : public QObject {
    Q_OBJECT

public:
    Theme();

    static Theme& current();
    static const ThemeColours& colours() { return current().m_colours; }

    [[nodiscard]] ThemeChoice choice() const { return m_choice; }
    void choose(ThemeChoice choice);
    /// For the next start as well.
    void remember() const;

Q_SIGNALS:
    void changed();

private Q_SLOTS:
    void onDesktopSetting(const QString& group, const QString& key, const QDBusVariant& value);

private:
    void followDesktop();
    void apply();

    ThemeChoice m_choice;
    bool m_isDesktopDark;
    ThemeColours m_colours;
};

/// One of `resources/icons`, in the colour of the text.
QIcon icon(const QString& name);

/// `share` of `over` on top of `under`.
QColor blend(const QColor& under, const QColor& over, float share);

} // namespace wg::ui
