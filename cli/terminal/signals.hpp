#pragma once

namespace ada::cli {

// From now on Ctrl-C, SIGTERM and SIGHUP remove unfinished reports and end the process.
// Call it before any other thread starts.
void handle_signals();

// The first Ctrl-C or SIGTERM then only makes stop_requested() true.
void stop_gracefully_on_signal();
bool stop_requested();

// Also if its parent has yet to collect it.
bool process_has_ended(int pid);

}  // namespace ada::cli
