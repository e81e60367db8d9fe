#pragma once

namespace wg {

/// From now on SIGINT, SIGQUIT, SIGTERM and SIGHUP no longer end this process; they wait in `takeSignal`.
void catchEndingSignals();
void releaseEndingSignals();
/// Writing to a closed pipe fails instead of ending this process. Children are not affected.
void surviveBrokenPipes();

bool isStandardErrorATerminal();

struct CaughtSignal {
    /// 0 if there is none.
    int number = 0;
    /// A terminal sends Ctrl+C to the whole foreground group, so a child has had it already.
    bool isFromTerminal = false;
};

CaughtSignal takeSignal();

} // namespace wg
