#pragma once

#include "core/import/nsys/nsys_import.h"

#include <nlohmann/json_fwd.hpp>

namespace wg {

/// nsys records each sample of Python as an NVTX mark in this domain, with the stack as its payload.
inline constexpr std::string_view kPythonSampleDomain = "Python Periodic Sampling";

class NsysPythonSamples {
public:
    explicit NsysPythonSamples(NsysImport& job) : m_job(job) {}

    /// `payloads` is a list of the mark's structures.
    void add(GlobalId thread, std::int64_t timeNs, const nlohmann::ordered_json& payloads);
    /// Says how to get the samples whose payload the export left out.
    void finish() const;

private:
    std::string textOf(const nlohmann::ordered_json& frame, const char* key);

    NsysImport& m_job;
    /// As many as the program has functions and files.
    std::unordered_map<std::int64_t, std::string> m_texts;
    std::int64_t m_withoutPayload = 0;
};

} // namespace wg
