#pragma once

#include "stages/reduce/profile.hpp"

namespace ada {

// The `most` events with the most self time, each summed over all owners. `profile` has sketches.
Profile summed_over_owners(const Profile& profile, std::size_t most);

}  // namespace ada
