#pragma once

// The nvprof report lays out its own CSV, and takes only `quotedCsvCell` from here.
#include "core/output/table/escaping.h"
