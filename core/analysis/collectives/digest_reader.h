#pragma once

#include "core/analysis/collectives/digest.h"
#include "core/storage/session.h"

namespace wg::collectives {

/// These two read no events. The second may be true of a session that has only one rank.
bool hasCommunication(const Session& session);
bool mayHaveSeveralRanks(const Session& session);

/// Only the ranks and their calls, which is enough to match those.
Digest outlineOf(SessionReader& reader, const Progress& progress);
/// Adds the steps, and what the ranks do between their calls.
void complete(Digest& outline, SessionReader& reader, const Progress& progress);

Digest digestOf(SessionReader& reader, const Progress& progress);

} // namespace wg::collectives
