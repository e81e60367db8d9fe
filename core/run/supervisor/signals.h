#pragma once

#include <vector>

namespace wg {

/// SIGINT, SIGQUIT, SIGTERM and SIGHUP.
bool isEndingSignal(int number);
/// Those, and what else a scheduler or a user may send to a job: SIGUSR1, SIGXCPU, the real-time signals and so on.
std::vector<int> signalsForProgram();

/// From now on the ending signals no longer end this process; they wait in `takeSignal`. False if that was so already.
bool catchEndingSignals();
void releaseEndingSignals();
/// The same for all of `signalsForProgram`.
void catchSignalsForProgram();
/// Writing to a closed pipe fails instead of ending this process. Children are not affected.
void surviveBrokenPipes();

bool isStandardErrorATerminal();

/// Gives each caught signal once, and 0 if there is none.
int takeSignal();
/// The pid that last sent this signal, or 0.
int lastSenderOf(int number);
/// Whether an ending signal was caught. The others are thrown away.
bool takeEndingSignal();
/// For a program that is about to start, and would die of a signal that was meant for an earlier one.
void discardAllButEndingSignals();

} // namespace wg
