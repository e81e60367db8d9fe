#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wg {

/// A label, and then ever shorter forms of it that keep the part which tells it apart: "DataLoader" for
/// "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__". Show the first that fits.
std::vector<std::string> labelForms(std::string_view label);

/// The first form of at most `mostCharacters`. If there is none, the last one loses its middle.
std::string shortLabel(std::string_view label, std::size_t mostCharacters);

} // namespace wg
