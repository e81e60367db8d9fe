#pragma once

#include "core/model/secrets.h"
#include "core/storage/tables/sqlite.h"

#include <map>

namespace wg {

/// In wg_meta: the writer has masked the session's secrets itself.
inline constexpr const char* kSecretsMaskedKey = "secrets_masked";

/// The texts in which a session from an earlier release holds secrets. Its file is never changed, so they are masked as
/// they are read.
class StoredSecrets {
public:
    explicit StoredSecrets(const Database& session);

    /// For a text just as it is stored.
    [[nodiscard]] std::string masked(std::string_view stored) const;
    /// For one that may have been cut from stored ones, or put together from them.
    [[nodiscard]] std::string maskedWithin(const std::string& text) const;
    /// Leaves no byte of them in a copy of the session.
    void eraseFrom(const Database& copy) const;

private:
    /// From stored to masked.
    std::map<std::string, std::string, std::less<>> m_texts;
    SecretMask m_valuesWithin;
};

} // namespace wg
