#pragma once

#include "stages/job/verdict/job_verdict.hpp"

namespace ada {

// The verdict if the straggler were all that held the job up. Unless it `is_headline`, the sentence allows
// for a larger cause.
JobVerdict straggler_verdict(const Job& job, const Lateness& lateness, const Straggler& straggler,
                             const Diagnosis& diagnosis, bool is_headline);

}  // namespace ada
