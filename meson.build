project(
  'ada-pa',
  'cpp',
  version: '1.2.0',
  meson_version: '>=1.0',
  default_options: [
    'cpp_std=c++20',
    'buildtype=release',
    'warning_level=3',
    'b_ndebug=if-release',
    'b_staticpic=false',
    # A layer compiles as one unit, which reads the libraries' headers once and is several times as quick.
    'unity=on',
    'unity_size=1000',
  ],
)

cpp = meson.get_compiler('cpp')
add_project_arguments('-Wshadow', '-Wconversion', '-Wno-missing-field-initializers', language: 'cpp')
if cpp.get_id() == 'clang'
  # GCC's -Wconversion leaves signs alone, its stable_sort calls a deprecated function, and doctest uses __COUNTER__.
  quiet = ['-Wno-sign-conversion', '-Wno-deprecated-declarations', '-Wno-c2y-extensions']
  add_project_arguments(cpp.get_supported_arguments(quiet), language: 'cpp')
else
  # GCC collects no garbage below 1 GB, which spares it about a tenth of its time.
  add_project_arguments('--param=ggc-min-heapsize=1000000', language: 'cpp')
endif

# From fmt 12 on, its light header has fmt::format only on request.
add_project_arguments('-DFMT_DEPRECATED_HEAVY_CORE', language: 'cpp')
# oneTBB 2021.8's flow graph casts each task after destroying it, which this one check would stop at.
if get_option('b_sanitize').contains('undefined')
  add_project_arguments('-fno-sanitize=vptr', language: 'cpp')
endif
if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'cpp')
endif

# Shared, SQLite calls its own functions through a table, which is a tenth of a database's time.
# Asking pkg-config for a static one would make libm and zlib static too.
sqlite = dependency('sqlite3', include_type: 'system')
static_sqlite = cpp.find_library('sqlite3', dirs: sqlite.get_variable('libdir'), static: true, required: false)
if static_sqlite.found()
  sqlite = [sqlite.partial_dependency(compile_args: true, includes: true), static_sqlite]
endif

libraries = [
  dependency('boost', version: '>=1.81', include_type: 'system'),
  dependency('CLI11', include_type: 'system'),
  dependency('fmt', version: '>=9', include_type: 'system'),
  dependency('libisal', include_type: 'system'),
  dependency('libxxhash', include_type: 'system').partial_dependency(compile_args: true, includes: true),
  dependency('libzstd', include_type: 'system'),
  dependency('nlohmann_json', include_type: 'system'),
  dependency('re2', include_type: 'system'),
  dependency('simdjson', include_type: 'system'),
  sqlite,
  dependency('tbb', include_type: 'system'),
  dependency('threads'),
  dependency('zlib', include_type: 'system'),
]

configure_file(
  output: 'version.hpp',
  configuration: {'ADA_PA_VERSION': '"@0@"'.format(meson.project_version())},
)

subdir('sinks/html/page')

# Every source in a layer is built, so a new format needs no line here. The longest unit starts first.
# Each entry is what `find` is given.
span_stages = 'stages/attribute stages/ge stages/reduce stages/sort'
timeline_stages = 'stages/chrome_trace stages/gpu stages/model stages/tasks stages/timeline'
capture_stages = 'stages/advice stages/capture stages/device'
other_stages = ' '.join([span_stages, timeline_stages, capture_stages]).split()
units = {
  'pipeline': 'pipeline',
  'stages': 'stages ! -path @0@/*'.format('/* ! -path '.join(other_stages)),
  'capture-stages': capture_stages,
  'sinks': 'sinks',
  'timeline-stages': timeline_stages,
  'grammars': 'grammars',
  'span-stages': span_stages,
  'cli': 'cli',
  'core': 'core',
}

list_sources = ['sh', '-fc', 'find $0 -name "*.cpp" ! -name main.cpp | LC_ALL=C sort']
archives = []
foreach name, folders : units
  archives += static_library(
    name,
    run_command(list_sources, folders, check: true).stdout().split(),
    dependencies: libraries,
  )
endforeach
engine = declare_dependency(link_with: archives, include_directories: '.', dependencies: libraries)

python = import('python').find_installation(pure: false)
program_dir = get_option('bindir')
share_dir = get_option('datadir')
man_dir = get_option('mandir')
if get_option('python')
  # The layout is that of the portable wheels. In a wheel, datadir stands for the environment's prefix.
  program_dir = python.get_install_dir() / 'ada_pa/portable/bin'
  share_dir = get_option('datadir') / 'share'
  man_dir = share_dir / 'man'
  python.install_sources(
    'python/ada_pa/__init__.py',
    'python/ada_pa/__main__.py',
    'python/ada_pa/py.typed',
    subdir: 'ada_pa',
  )
endif

program = executable('ada-pa', 'cli/main.cpp', dependencies: engine, install: true, install_dir: program_dir)
install_data('README.md', 'README.zh.md', 'CHANGELOG.md', install_dir: share_dir / 'doc/ada-pa')
foreach folder : ['docs', 'examples']
  install_subdir(folder, install_dir: share_dir / 'doc/ada-pa')
endforeach

subdir('packaging')
subdir('fuzz')
if get_option('tests')
  subdir('tests')
endif
