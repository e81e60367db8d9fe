#include "core/storage/tables/run_settings_json.h"
#include "ui/common/theme.h"
#include "ui/debug/debug_tab.h"
#include "ui/document/explainer.h"
#include "ui/shell/main_window.h"
#include "ui/shell/settle.h"

#include <QApplication>
#include <QCommandLineParser>
#include <QSaveFile>
#include <QSettings>
#include <QTemporaryDir>

#include <iostream>

namespace {

constexpr int kBadInput = 2;

int fail(const QString& message) {
    std::cerr << "warpglass-gui: " << message.toStdString() << '\n';
    return kBadInput;
}

bool isAnalysing(const wg::ui::SessionTab* tab) {
    const wg::ui::Explainer* explainer = tab->document() != nullptr ? tab->document()->explainer() : nullptr;
    return explainer != nullptr && explainer->state() == wg::ui::Explainer::State::Running;
}

int saveScreenshot(wg::ui::MainWindow& window, const QString& path, bool awaitsAnalysis) {
    // A large session's analysis starts only after a pause.
    do {
        wg::ui::settle();
    } while (awaitsAnalysis && std::ranges::any_of(window.sessions(), isAnalysing));
    for (const wg::ui::SessionTab* tab : window.sessions()) {
        if (!tab->failure().isEmpty()) {
            return fail(tab->failure());
        }
    }
    if (const wg::ui::CompareTab* tab = window.currentComparison(); tab != nullptr && !tab->failure().isEmpty()) {
        return fail(tab->failure());
    }
    QSaveFile file(path);
    if (!file.open(QIODevice::WriteOnly) || !window.grab().save(&file, "PNG") || !file.commit()) {
        return fail(QApplication::tr("Cannot write '%1': %2.").arg(path, file.errorString()));
    }
    return 0;
}

} // namespace

int main(int argc, char** argv) {
    const QCommandLineOption screenshot(
        "screenshot",
        "Save the window as a picture and exit. For a large import, that is the first picture of the whole run.",
        "OUT.png");
    const QCommandLineOption wait("wait", "With --screenshot, wait for the full session and its findings.");
    const QCommandLineOption noFindings("no-findings", "With --wait, do not wait for a large session's findings.");
    const QCommandLineOption size("size", "The window's size, such as 1600x1000.", "WxH");
    const QCommandLineOption theme("theme", "light or dark, whatever the desktop has.", "NAME");
    const QCommandLineOption compare("compare", "Compare the two files, the base first.");
    const QCommandLineOption noAlign("no-align", "Keep the ranks' clocks as recorded.");
    // For `warpglass debug`.
    QCommandLineOption debug("debug", "Debug the program of these settings.", "JSON");
    debug.setFlags(QCommandLineOption::HiddenFromHelp);
    QCommandLineParser parser;
    parser.setApplicationDescription("The window of Warpglass, a visual profiler for CUDA.");
    parser.addPositionalArgument("FILE", "Sessions, or files from other profilers.", "[FILE...]");
    const QCommandLineOption help = parser.addHelpOption();
    const QCommandLineOption version = parser.addVersionOption();
    parser.addOptions({compare, debug, noAlign, noFindings, screenshot, size, theme, wait});
    if (!parser.parse(QStringList(argv, argv + argc))) {
        return fail(parser.errorText());
    }
    if (parser.isSet(compare) && parser.positionalArguments().size() != 2) {
        return fail("--compare takes two files.");
    }
    if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") &&
        qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
        if (!parser.isSet(screenshot) && !parser.isSet(help) && !parser.isSet(version)) {
            return fail("There is no display. 'warpglass summary FILE' and '--screenshot OUT.png' need none.");
        }
        qputenv("QT_QPA_PLATFORM", "offscreen");
        // Qt would list the desktop services that it lacks there.
        qputenv("QT_LOGGING_RULES", "*.warning=false");
    }
    const QApplication application(argc, argv);
    QApplication::setApplicationName("warpglass");
    QApplication::setOrganizationName("warpglass");
    QApplication::setApplicationDisplayName("Warpglass");
    QApplication::setDesktopFileName("org.warpglass.Warpglass");
    QApplication::setApplicationVersion(WARPGLASS_VERSION);
    parser.process(application);

    // A picture neither depends on the user's layout nor changes it.
    std::optional<QTemporaryDir> blankSettings;
    if (parser.isSet(screenshot)) {
        QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, blankSettings.emplace().path());
    }
    wg::ui::Theme style;
    if (parser.isSet(theme)) {
        if (parser.value(theme) != "light" && parser.value(theme) != "dark") {
            return fail("--theme takes light or dark.");
        }
        style.choose(parser.value(theme) == "dark" ? wg::ui::ThemeChoice::Dark : wg::ui::ThemeChoice::Light);
    }
    wg::ui::MainWindow window;
    if (parser.isSet(size) || parser.isSet(screenshot)) {
        constexpr int kLargestPx = 16384;
        const QString text = parser.isSet(size) ? parser.value(size) : "1600x1000";
        const QSize wanted(text.section('x', 0, 0).toInt(), text.section('x', 1).toInt());
        if (wanted.isEmpty() || std::max(wanted.width(), wanted.height()) > kLargestPx) {
            return fail("--size takes a width and a height of up to 16384 pixels, such as 1600x1000.");
        }
        window.resize(wanted);
    }
    if (parser.isSet(noAlign)) {
        window.setClocks(wg::collectives::Clocks::AsRecorded);
    }
    window.show();
    const QStringList files = parser.positionalArguments();
    if (parser.isSet(compare)) {
        const auto runs = [&](int side) { return std::vector{std::filesystem::absolute(files[side].toStdString())}; };
        window.compare({{runs(0), runs(1)}});
    } else if (const auto run = wg::runSettingsFromJson(parser.value(debug).toStdString())) {
        window.addTool(new wg::ui::DebugTab(*run));
    } else if (parser.isSet(screenshot) && !parser.isSet(wait) && files.size() == 1) {
        window.openToFirstPicture(files.front());
    } else {
        for (const QString& path : files) {
            window.open(path);
        }
    }
    const bool awaitsAnalysis = parser.isSet(wait) && !parser.isSet(noFindings);
    return parser.isSet(screenshot) ? saveScreenshot(window, parser.value(screenshot), awaitsAnalysis)
                                    : QApplication::exec();
}
