#include "cli/commands/command.hpp"

int main(int argc, char** argv) { return static_cast<int>(ada::cli::run_program({argv + 1, argv + argc})); }
