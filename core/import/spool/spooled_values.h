#pragma once

#include "core/model/arguments.h"

namespace wg {

/// Adds the values of an event's payloads, as collector/spool/values.h lays them out. False if they are damaged: those
/// before the damage are still added.
bool addSpooledValues(std::string_view bytes, Arguments& arguments);

/// A key that is taken gets the value's position after it, as in "payload #2".
void addUnderFreeKey(std::string_view key, const ArgumentValue& value, Arguments& arguments);

} // namespace wg
