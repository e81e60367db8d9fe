#pragma once

#include "core/base/files.h"
#include "core/import/input_list.h"

#include <CLI/CLI.hpp>

namespace wg::cli {

/// --html and --force.
struct PageOptions {
    std::string file;
    bool force = false;

    void addTo(CLI::App& command) {
        command.add_option("--html", file, "Also write the report, with pictures, as one web page")->type_name("OUT");
        command.add_flag("-f,--force", force, "Replace that page if it exists");
    }
    /// Refuses before the long work starts.
    void check(const std::vector<std::filesystem::path>& inputs) const {
        if (!file.empty()) {
            checkIsNotAmong(file, inputs);
            checkOutput(file, force);
        }
    }
};

} // namespace wg::cli
