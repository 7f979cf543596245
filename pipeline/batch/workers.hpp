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

// Works through tasks, side by side as far as `batch_memory` has room for them. A task that runs alone gets
// `budget`, and all of them together its threads.
void run_workers(std::span<const Task> tasks, const Budget& budget, std::size_t batch_memory,
                 const std::function<Epilogue(const Task&, const Worker&)>& work);

// Where the user has set no budget: a quarter of what the machine or its container has.
std::size_t default_batch_memory();

// The limit on open files, less some that the program itself needs.
std::size_t spare_descriptors();

}  // namespace ada
