# What a build needs from conda-forge. See docs/install.md.
name: ada-pa
channels: [conda-forge]
dependencies:
  - cxx-compiler
  - meson
  - meson-python
  - pip
  - ninja
  - pkg-config
  - cli11
  - fmt
  - isa-l
  - libboost-devel
  - libsqlite
  - nlohmann_json
  - re2
  - simdjson
  - tbb-devel
  - xxhash
  - zlib
  - zstd
