#pragma once

#include "core/analysis/collectives/digest.h"
#include "core/storage/index/varint.h"

// Digests are derived: any that are missing, damaged or of another version are simply made again.
namespace wg::collectives {

/// Raise it whenever a digest or the clocks' offsets would come out differently.
inline constexpr int kDigestVersion = 4;

/// Of all the files of a job.
struct JobDigests {
    std::vector<Digest> digests;
    std::vector<std::string> warnings;
};

ByteWriter encode(const JobDigests& all);
/// Throws `Error` if the bytes are no such thing.
JobDigests decodeDigests(Bytes bytes);

} // namespace wg::collectives
