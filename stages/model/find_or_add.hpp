#pragma once

namespace ada {

// The map's value for `key`. The first time, `make()` gives that value. It may itself add to the map.
template <class Map, class Make>
auto& find_or_add(Map& map, const typename Map::key_type& key, Make make) {
  if (const auto known = map.find(key); known != map.end()) return known->second;
  return map.try_emplace(key, make()).first->second;
}

}  // namespace ada
