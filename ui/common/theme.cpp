#include "ui/common/theme.h"

#include <QApplication>
#include <QDBusConnection>
#include <QDBusPendingReply>
#include <QFile>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <QSettings>
#include <QSvgRenderer>
#include <QToolTip>

namespace wg::ui {
namespace {

Theme* currentTheme = nullptr;

const ThemeColours kLight{false,    0xF3F4F6, 0xFFFFFF, 0xF8F9FB, 0xDCDFE5, 0x1C2128,
                          0x616A77, 0x1F68D6, 0xD9E7FC, 0x8A5A00, 0xBE2F2F};
const ThemeColours kDark{true,     0x1F2329, 0x15181C, 0x1A1D22, 0x333942, 0xE2E6EB,
                         0x98A1AE, 0x5FA3FF, 0x24406A, 0xE8B84A, 0xFF8079};

QByteArray asset(const QString& name) {
    QFile file(":/" + name);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

QPalette paletteOf(const ThemeColours& colours) {
    QPalette palette(colours.window, colours.window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText,
                            QPalette::HighlightedText}) {
        palette.setColor(role, colours.text);
        palette.setColor(QPalette::Disabled, role, blend(colours.window, colours.text, 0.38F));
    }
    palette.setColor(QPalette::Base, colours.base);
    palette.setColor(QPalette::ToolTipBase, colours.base);
    palette.setColor(QPalette::AlternateBase, colours.stripe);
    palette.setColor(QPalette::Highlight, colours.selection);
    palette.setColor(QPalette::Link, colours.accent);
    palette.setColor(QPalette::PlaceholderText, colours.faintText);
    return palette;
}

QString styleSheetOf(const ThemeColours& colours) {
    QString sheet = asset("style.qss");
    const std::initializer_list<std::pair<const char*, QColor>> names = {
        {"@window", colours.window},
        {"@base", colours.base},
        {"@line", colours.line},
        {"@text", colours.text},
        {"@faint", colours.faintText},
        {"@accent", colours.accent},
        {"@selection", colours.selection},
        {"@error", colours.error},
        {"@hover", blend(colours.window, colours.text, 0.08F)},
        {"@handle", blend(colours.base, colours.text, 0.28F)},
        {"@notice", blend(colours.base, QColor(0xE8B84A), 0.18F)},
    };
    for (const auto& [name, colour] : names) {
        sheet.replace(name, colour.name());
    }
    return sheet;
}

class TintedIcon : public QIconEngine {
public:
    explicit TintedIcon(QByteArray svg) : m_svg(std::move(svg)) {}

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State /*state*/) override {
        const QColor colour = QApplication::palette().color(
            mode == QIcon::Disabled ? QPalette::Disabled : QPalette::Active, QPalette::Text);
        QSvgRenderer(QByteArray(m_svg).replace("currentColor", colour.name().toLatin1())).render(painter, rect);
    }
    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        QPixmap pixmap(size);
        pixmap.fill(Qt::transparent);
        QPainter painter(&pixmap);
        paint(&painter, pixmap.rect(), mode, state);
        return pixmap;
    }
    [[nodiscard]] QIconEngine* clone() const override { return new TintedIcon(m_svg); }

private:
    QByteArray m_svg;
};

} // namespace

Theme::Theme()
    : m_choice(static_cast<ThemeChoice>(QSettings().value("theme").toUInt() % 3)),
      m_isDesktopDark(QApplication::palette().window().color().lightness() < 128) {
    currentTheme = this;
    QApplication::setStyle("Fusion");
    apply();
    followDesktop();
}

Theme& Theme::current() {
    return *currentTheme;
}

// Qt learns the desktop's colour scheme only from 6.5 on, so the desktop portal is asked directly.
void Theme::followDesktop() {
    const QString service = "org.freedesktop.portal.Desktop";
    const QString path = "/org/freedesktop/portal/desktop";
    const QString settings = "org.freedesktop.portal.Settings";
    if (!qEnvironmentVariableIsSet("DBUS_SESSION_BUS_ADDRESS")) {
        return;
    }
    QDBusConnection bus = QDBusConnection::sessionBus();
    bus.connect(service, path, settings, "SettingChanged", this,
                SLOT(onDesktopSetting(QString, QString, QDBusVariant)));
    QDBusMessage read = QDBusMessage::createMethodCall(service, path, settings, "Read");
    read << "org.freedesktop.appearance"
         << "color-scheme";
    auto* watcher = new QDBusPendingCallWatcher(bus.asyncCall(read), this);
    connect(watcher, &QDBusPendingCallWatcher::finished, this, [this, watcher] {
        if (const QDBusPendingReply<QDBusVariant> reply = *watcher; reply.isValid()) {
            onDesktopSetting("org.freedesktop.appearance", "color-scheme",
                             reply.value().variant().value<QDBusVariant>());
        }
    });
}

void Theme::onDesktopSetting(const QString& group, const QString& key, const QDBusVariant& value) {
    constexpr uint kPrefersDark = 1;
    if (group == "org.freedesktop.appearance" && key == "color-scheme") {
        m_isDesktopDark = value.variant().toUInt() == kPrefersDark;
        apply();
    }
}

void Theme::choose(ThemeChoice choice) {
    m_choice = choice;
    apply();
}

void Theme::remember() const {
    QSettings().setValue("theme", static_cast<uint>(m_choice));
}

void Theme::apply() {
    const bool isDark = m_choice == ThemeChoice::Desktop ? m_isDesktopDark : m_choice == ThemeChoice::Dark;
    if (m_colours.text.isValid() && m_colours.isDark == isDark) {
        return;
    }
    m_colours = isDark ? kDark : kLight;
    QApplication::setPalette(paletteOf(m_colours));
    QToolTip::setPalette(QApplication::palette());
    qApp->setStyleSheet(styleSheetOf(m_colours));
    Q_EMIT changed();
}

QIcon icon(const QString& name) {
    return QIcon(new TintedIcon(asset("icons/" + name + ".svg")));
}

QColor blend(const QColor& under, const QColor& over, float share) {
    return QColor::fromRgbF(std::lerp(under.redF(), over.redF(), share),
                            std::lerp(under.greenF(), over.greenF(), share),
                            std::lerp(under.blueF(), over.blueF(), share));
}

} // namespace wg::ui
