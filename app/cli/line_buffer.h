#pragma once

#include <functional>
#include <streambuf>
#include <string_view>
#include <vector>

namespace wg::cli {

/// A stream's buffer that hands on whole lines only, so that whatever stops the stream leaves no half of a line.
class LineBuffer : public std::streambuf {
public:
    using Sink = std::function<void(std::string_view lines)>;

    /// What has not been flushed when it is destroyed is dropped.
    explicit LineBuffer(Sink sink);

protected:
    int_type overflow(int_type letter) override;
    /// Hands on all, even a last line with no end.
    int sync() override;

private:
    void handOn(std::size_t bytes);

    Sink m_sink;
    std::vector<char> m_room;
};

} // namespace wg::cli
