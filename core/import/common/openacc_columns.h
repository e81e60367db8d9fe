#pragma once

#include "core/import/common/cupti_columns.h"
#include "core/import/common/foreign_strings.h"

namespace wg {

inline constexpr std::string_view kOpenAccLibrary = "openacc";
inline constexpr std::string_view kOpenMpLibrary = "openmp";
inline constexpr auto kOpenAccTables = std::to_array<std::string_view>(
    {"CUPTI_ACTIVITY_KIND_OPENACC_DATA", "CUPTI_ACTIVITY_KIND_OPENACC_LAUNCH", "CUPTI_ACTIVITY_KIND_OPENACC_OTHER"});

/// Reads any of `kOpenAccTables`, which nvprof and Nsight Systems fill alike.
class OpenAccColumns {
public:
    OpenAccColumns(ForeignTable& table, ForeignStrings& strings, SessionWriter& writer);

    /// Adds a library call, named as nvprof prints it: "acc_enter_data@solver.c:51". Its stack is that line.
    void addCall(const ForeignRow& row, TimeSpan span, TrackId track);

private:
    /// What a row says about the source. The texts are ids.
    struct Site {
        std::int64_t eventKind = 0;
        MaybeInt file, line, function, variable, kernel;

        auto operator<=>(const Site&) const = default; // NOLINT(modernize-use-nullptr)
    };
    struct Description {
        NameId name{};
        std::optional<StackId> stack;
        Arguments arguments;
    };

    Description describe(const Site& site);

    ForeignStrings& m_strings;
    SessionWriter& m_writer;
    Column m_eventKind, m_file, m_line, m_function, m_variable, m_kernel;
    ArgumentColumns m_numbers;
    std::map<Site, Description> m_descriptions;
    Arguments m_arguments;
};

} // namespace wg
