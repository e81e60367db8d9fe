#pragma once

#include "core/import/common/cupti_events.h"
#include "core/import/nvprof/nvprof_database.h"

namespace wg {

/// What the readers of one nvprof file's tables share.
struct NvprofImport {
    NvprofDatabase& file;
    SessionWriter& writer;
    CountedRows rows;
    CuptiEvents events;
    ForeignNames names;
};

} // namespace wg
