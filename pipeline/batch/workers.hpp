#pragma once

#include <functional>
#include <span>

#include "core/io/budget.hpp"
#include "pipeline/discovery/placement.hpp"

namespace ada {

// What a task is given to work with.
struct Worker {
  const Budget& budget;
  bool is_alone;  // so it may use the terminal at once
};

// What is left to do in the order of the tasks, one at a time, such as printing.
using Epilogue = std::function<void()>;

// Works through tasks within one budget: small ones side by side, and a large one with all the threads.
void run_workers(std::span<const Task> tasks, const Budget& budget,
                 const std::function<Epilogue(const Task&, const Worker&)>& work);

// The limit on open files, less some that the program itself needs.
std::size_t spare_descriptors();

}  // namespace ada
