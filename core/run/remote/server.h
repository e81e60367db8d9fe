#pragma once

namespace wg::remote {

/// Answers one request from the `Connection` at the other end of standard input and output.
void serve();

} // namespace wg::remote
