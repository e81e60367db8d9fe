#pragma once

#include "core/storage/session.h"

#include <QCoreApplication>

namespace wg::ui {

/// What the window calls the things in a session.
class Wording {
    Q_DECLARE_TR_FUNCTIONS(Wording)

public:
    static QString kind(EventKind kind);
    /// With its unit.
    static QString reading(double value, const Name& series, int digits = 6);
    static QString stage(Stage stage);
    static QString process(const Catalog& catalog, ProcessId process);
    static QString thread(const Catalog& catalog, const Track& track);
    static QString device(const Catalog& catalog, const Track& track);
    static QString stream(const Catalog& catalog, const Track& track);
    /// A short form for tables: the device and stream, or the thread.
    static QString place(const Catalog& catalog, const Track& track);
    static QString gpuBusyShare(const Session& session);
    /// "256 × 4", leaving out trailing ones; empty if unknown.
    static QString dimensions(MaybeInt x, MaybeInt y, MaybeInt z);
    static QString throughput(double bytesPerSecond);
};

} // namespace wg::ui
